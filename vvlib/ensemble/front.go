package ensemble

import (
	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
)

// design is the size of an ensemble's graphs.
type design struct {
	Settings
	numbers, features int // Of the used inputs. The numbers come first.
	extras            int // The inputs that one fold's baselines add, for all targets.
	targets           int
	codes             []int
	whitened          bool
}

func (d *description) design(schema encode.Schema) design {
	used := d.usedColumns(schema)
	return design{
		Settings: d.Settings,
		numbers:  used.Numbers(),
		features: used.Features(),
		extras:   extras(d.Factors) * len(d.Targets),
		targets:  len(d.Targets),
		codes:    d.Codes,
		whitened: d.Whitened,
	}
}

// surveyScope holds the weights that are measured on the table and never trained.
const surveyScope = "survey/"

func surveyed(s net.Scope, name string, dims ...int) *Node {
	return s.Fixed(surveyScope+name, net.Constant(0), dims...)
}

// front expands features [features, rows] into the parts of a network's input, each [n, rows].
func (d design) front(s net.Scope, features *Node) []*Node {
	parts := []*Node{softClip(features)}
	if d.whitened {
		numbers := Slice(features, AxisRange(0, d.numbers))
		components := op.MatProduct(surveyed(s, "whitening", d.numbers, d.numbers), numbers)
		parts = append(parts, softClip(components))
	}
	if len(d.codes) > 0 {
		// Each code rises from −½ to ½ across its bin (Gorishniy, Rubachev and Babenko, 2022).
		sources := Const(features.Graph(), xslices.Map(d.codes, func(number int) []int32 { return []int32{int32(number)} }))
		numbers := Gather(features, sources) // [codes, rows]
		across := Sub(numbers, surveyed(s, "middles", len(d.codes), 1))
		across = Mul(across, surveyed(s, "slopes", len(d.codes), 1))
		parts = append(parts, ClipScalar(across, -d.CodeScale/2, d.CodeScale/2))
	}
	return parts
}

// inputs is the length of a network's input.
func (d design) inputs() int {
	n := d.features + len(d.codes) + d.extras
	if d.whitened {
		n += d.numbers
	}
	return n
}

// softLimit is the size that softClip approaches.
const softLimit = 4

// softClip is x/√(1 + (x/4)²), which keeps a wild input from ruling the network.
func softClip(x *Node) *Node { return Mul(x, Rsqrt(OnePlus(Square(DivScalar(x, softLimit))))) }
