package train

import (
	"testing"

	"github.com/gomlx/compute"
)

// AsOnGPU sends the programs that a test makes from now on down a GPU's path.
func AsOnGPU(t *testing.T) {
	was := isGPU
	isGPU = func(compute.Backend) bool { return true }
	t.Cleanup(func() { isGPU = was })
}

// DampedInverseRoot is the whitening of a layer, from the second moments of its inputs.
var DampedInverseRoot = dampedInverseRoot

// Lanes is the most models that have shared a call of the program.
func (p *Program) Lanes() int {
	open.Lock()
	defer open.Unlock()
	most := 0
	for _, c := range p.phases[0].convoys {
		c.Lock()
		most = max(most, c.lanes)
		c.Unlock()
	}
	return most
}
