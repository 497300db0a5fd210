// Package random derives independent random streams from one seed.
package random

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Stream returns the generator that seed gives to the named purpose.
func Stream(seed uint64, purpose string) *rand.Rand {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64([]byte(purpose), seed))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
}
