package vvlib_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/prior"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	test, training := dataset.Concrete().Split(0.2, 1) // Or table.ReadFile("mine.csv").
	options := vvlib.Options{Targets: []string{"compressive_strength"}}
	model, err := vvlib.Fit(context.Background(), training, options)
	if err != nil {
		log.Fatal(err)
	}
	predictions, _ := model.Predict(test) // A distribution for each row and target.
	lower, upper := predictive.Interval(predictions[0][0], 0.9)
	scores, _ := model.Check(test)
	fmt.Println(lower < upper, scores.Coverage90 > 0.85)
	// Output: true true
}

// line is y = 2x with a little noise.
func line() (x [][]float64, y []float64) {
	for i := range 200 {
		x, y = append(x, []float64{float64(i) / 20}), append(y, float64(i)/10+0.3*math.Sin(float64(i*i)))
	}
	return x, y
}

func ExampleFitSlices() {
	x, y := line()
	model := must(vvlib.FitSlices(context.Background(), x, y, vvlib.Options{Steps: 400, Rate: 0.01}))
	fmt.Printf("%.0f\n", must(model.PredictSlices([][]float64{{4}}))[0][0].Mean())
	// Output: 8
}

func ExampleModel_Save() {
	x, y := line()
	var file bytes.Buffer
	options := vvlib.Options{Method: "normal", Steps: 10}
	if err := must(vvlib.FitSlices(context.Background(), x, y, options)).Save(&file); err != nil {
		log.Fatal(err)
	}
	model := must(vvlib.Load(&file))
	fmt.Println(model.Method(), model.Inputs(), model.Targets())
	// Output: normal [x1] [y]
}

// learnedRate is a prior of your own: one Gamma, whose rate is trained.
type learnedRate struct{}

func (learnedRate) KL(m prior.Model, q dist.Gamma) *Node {
	rate := net.Positive(m.Scope.Weight("rate", net.Constant(-3), 1, 1))
	return ReduceSum(q.KL(dist.Gamma{Shape: ConstAs(rate, 2), Rate: rate}), 0)
}

// straight is a network of your own: a plane, from x [inputs, rows] to [outputs, rows].
type straight struct{}

func (straight) Apply(s net.Scope, x *Node, outputs int) *Node {
	slopes := s.Weight("slopes", net.Uniform(0.1), outputs, x.Shape().Dim(0))
	return Add(MatMul(slopes, x), s.Weight("offsets", net.Constant(0), outputs, 1))
}

func ExampleOptions_ownPriorAndNetwork() {
	x, y := line()
	options := vvlib.Options{Prior: learnedRate{}, Network: straight{}, Steps: 500, Rate: 0.02}
	var file bytes.Buffer
	if err := must(vvlib.FitSlices(context.Background(), x, y, options)).Save(&file); err != nil {
		log.Fatal(err)
	}
	_, err := vvlib.Load(bytes.NewReader(file.Bytes()))
	fmt.Println(err)

	model := must(vvlib.LoadWithNetwork(&file, straight{}))
	fmt.Printf("%.0f\n", must(model.PredictSlices([][]float64{{15}}))[0][0].Mean())
	// Output:
	// the model has a network of its author's own; load it from Go with vvlib.LoadWithNetwork
	// 30
}
