package images

import "github.com/vv/vv/vvlib/internal/random"

// HoldOut parts a set at random: HeldOutLen images to judge a model by, and the rest to train on.
func (s Set) HoldOut(seed uint64) (heldOut, training Set) {
	order := random.Stream(seed, "split").Perm(s.Len())
	return s.Subset(order[:s.HeldOutLen()]), s.Subset(order[s.HeldOutLen():])
}

// HeldOutLen is a tenth of the images, rounded up, but at most 5,000.
func (s Set) HeldOutLen() int { return min(5000, (s.Len()+9)/10) }
