// Package random derives independent random streams from one seed.
package random

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Stream returns the generator that seed gives to the named purpose.
func Stream(seed uint64, purpose string) *rand.Rand { return rand.New(Source(seed, purpose)) }

// Source is the state behind Stream, for those who must save it.
func Source(seed uint64, purpose string) *rand.PCG {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64([]byte(purpose), seed))
	return rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:]))
}
