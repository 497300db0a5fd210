package profile

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// bitsPerRow is so low that two in five of all other rows find their bit set. So the
	// fingerprint can recognise a table, and says little about any one row.
	bitsPerRow = 2
	// mostMarked bounds the rows that set a bit, and the fingerprint to 16 KiB.
	mostMarked = 1 << 16
)

// Fingerprint recognises the training rows. It is a Bloom filter with one hash.
type Fingerprint struct {
	// Sum is that of all rows' hashes, which is the same in any order.
	Sum uint64 `json:"sum,string"`
	// Each row whose hash is a multiple of Stride sets one of Bits.
	Stride uint64 `json:"stride"`
	Bits   []byte `json:"bits"`
	// Repeats is the share of rows that have a copy. About as many fresh rows
	// equal some training row (Good, 1953), as happens where all columns have few values.
	Repeats float64 `json:"repeats"`
}

func newFingerprint(columns [][]float64) Fingerprint {
	hashes, sum := sortedHashes(columns)
	repeated := 0
	for i, hash := range hashes {
		if i > 0 && hashes[i-1] == hash || i+1 < len(hashes) && hashes[i+1] == hash {
			repeated++
		}
	}
	f := Fingerprint{Sum: sum, Repeats: float64(repeated) / float64(len(hashes))}
	distinct := slices.Compact(hashes)
	stride := 1 + len(distinct)/mostMarked
	f.Stride = uint64(stride)
	f.Bits = make([]byte, 1+bitsPerRow*len(distinct)/stride/8)
	for _, hash := range distinct {
		if index, mask, marked := f.place(hash); marked {
			f.Bits[index] |= mask
		}
	}
	return f
}

// sortedHashes hashes each row's cells as float32, so that a table keeps its hashes through a file of ten digits.
func sortedHashes(columns [][]float64) (hashes []uint64, sum uint64) {
	hashes = make([]uint64, len(columns[0]))
	var cells []byte
	for row := range hashes {
		cells = cells[:0]
		for _, column := range columns {
			cells = binary.LittleEndian.AppendUint32(cells, canonicalBits(column[row]))
		}
		digest := sha256.Sum256(cells)
		hashes[row] = binary.LittleEndian.Uint64(digest[:])
		sum += hashes[row]
	}
	slices.Sort(hashes)
	return hashes, sum
}

// canonicalBits gives every NaN one pattern, and both zeros another.
func canonicalBits(cell float64) uint32 {
	switch {
	case math.IsNaN(cell):
		return math.MaxUint32
	case cell == 0:
		return 0
	}
	return math.Float32bits(float32(cell))
}

// place finds the bit of a row, if the row is one of those that have one.
func (f Fingerprint) place(hash uint64) (index int, mask byte, marked bool) {
	bit := hash / f.Stride % uint64(8*len(f.Bits))
	return int(bit / 8), 1 << (bit % 8), hash%f.Stride == 0
}

// Overlap estimates the share of a table's rows that are training rows. It is 0
// unless that share is clearly above what fresh rows would show.
func (p *Profile) Overlap(inputs, targets [][]float64) float64 {
	const (
		leastExcess = 0.1   // A smaller overlap hardly flatters a score.
		falseAlarm  = 0.001 // How often an overlap of just that size is reported.
	)
	f := p.Fingerprint
	hashes, sum := sortedHashes(slices.Concat(inputs, targets))
	if sum == f.Sum {
		return 1
	}
	var tried, found, filled float64
	for _, hash := range slices.Compact(hashes) {
		index, mask, marked := f.place(hash)
		if marked {
			tried++
		}
		if marked && f.Bits[index]&mask != 0 {
			found++
		}
	}
	for _, eight := range f.Bits {
		filled += float64(bits.OnesCount8(eight)) / float64(8*len(f.Bits))
	}

	// A row finds its bit set if it is a training row, or else by luck.
	innocent := filled + (1-filled)*(f.Repeats+leastExcess)
	if found == 0 || innocent >= 1 || (distuv.Binomial{N: tried, P: innocent}).Survival(found-1) > falseAlarm {
		return 0
	}
	return (found/tried - filled) / (1 - filled)
}
