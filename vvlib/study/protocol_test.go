package study

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestProtocolsShareTestRowsAndOnlyOneSeesThem(t *testing.T) {
	published, corrected := splitRows(506, Published, 1234), splitRows(506, Corrected, 1234)
	if len(published.test) != 51 || !slices.Equal(published.test, corrected.test) || !slices.Equal(published.stop, published.test) {
		t.Errorf("test rows %v and %v", published.test, corrected.test)
	}
	all := slices.Concat(corrected.train, corrected.stop, corrected.test)
	if slices.Sort(all); len(corrected.stop) != 46 || len(all) != 506 || len(slices.Compact(all)) != 506 {
		t.Errorf("the corrected split does not part the rows: %d stop rows of %d", len(corrected.stop), len(all))
	}
}

func openUCI(t *testing.T, name, method string, s Setting) uciRunner {
	t.Helper()
	cell := vvtest.Must(vvtest.Must(loadUCI(t.Context(), name, s))(t).Cell(method))(t)
	runner, ok := vvtest.Must(cell.Open(vvtest.Backend(t)))(t).(uciRunner)
	if !ok {
		t.Fatal("not a UCI runner")
	}
	t.Cleanup(runner.Close)
	return runner
}

func TestOnlyThePublishedProtocolHasATargetAmongItsInputs(t *testing.T) {
	store := dataset.Store{Folder: vvtest.Folder(t, "VV_DATA")}
	for _, name := range []string{"carbon", "energy", "naval"} {
		for protocol, want := range map[Protocol]int{Published: 1, Corrected: 0} {
			all, leaks := openUCI(t, name, "normal", Setting{protocol, Quick, store}).all, 0
			for i := range all.Shape().Inputs {
				for j := range all.Shape().Targets {
					if mat.Equal(all.X.ColView(i), all.Y.ColView(j)) {
						leaks++
					}
				}
			}
			if leaks != want {
				t.Errorf("%s has %d targets among its %s inputs", name, leaks, protocol)
			}
		}
	}
}

// The units error gives concrete a variance of at least 0.001·σ⁴, with σ = 16.7.
func TestOnlyThePublishedProtocolHandicapsDetlefsen(t *testing.T) {
	bias := func(protocol Protocol) float64 {
		values := vvtest.Must(openUCI(t, "concrete", "detlefsen", Setting{Protocol: protocol, Budget: Quick}).Run(t.Context(), 0))(t)
		return parseNumber(values["var_bias"])
	}
	if published, corrected := bias(Published), bias(Corrected); !(published > corrected+60) {
		t.Errorf("the variance bias is %g as published and %g corrected", published, corrected)
	}
}

func TestToyStandardPriorIsThePapers(t *testing.T) {
	shape, rate := toyStandardPrior()
	vvtest.Near(t, "shape", shape, 0.70, 0.01)
	vvtest.Near(t, "rate", rate, 0.70, 0.01)
}
