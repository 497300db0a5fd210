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
	shared := slices.Equal(published.test, corrected.test)
	if len(published.test) != 51 || !shared || !slices.Equal(published.stop, published.test) {
		t.Errorf("test rows %v and %v", published.test, corrected.test)
	}
	all := slices.Concat(corrected.train, corrected.stop, corrected.test)
	slices.Sort(all)
	if len(corrected.stop) != 46 || len(all) != 506 || len(slices.Compact(all)) != 506 {
		t.Errorf("the corrected split does not part the rows: %d stop rows of %d", len(corrected.stop), len(all))
	}
}

func openUCI(t *testing.T, name, method string, c conditions) uciRunner {
	t.Helper()
	loaded := vvtest.Must(loadUCI(t.Context(), name, c))(t)
	chosen := vvtest.Must(loaded.Cell(method))(t)
	runner, ok := vvtest.Must(chosen.Open(vvtest.Backend(t)))(t).(uciRunner)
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
			leaks := 0
			all := openUCI(t, name, "normal", conditions{Protocol: protocol, Budget: Quick, Store: store}).all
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

func TestOnlyThePublishedProtocolHandicapsDetlefsen(t *testing.T) {
	published, _, _ := openUCI(t, "concrete", "detlefsen", conditions{Protocol: Published}).prepare(1234)
	vvtest.Near(t, "the published far variance", published.FarVariance[0], 16.7*16.7, 15)
	corrected, _, _ := openUCI(t, "concrete", "detlefsen", conditions{Protocol: Corrected}).prepare(1234)
	if corrected.FarVariance != nil {
		t.Errorf("the corrected far variance is %v", corrected.FarVariance)
	}
}

func TestToyStandardPriorIsThePapers(t *testing.T) {
	shape, rate := toyStandardPrior()
	vvtest.Near(t, "shape", shape, 0.70, 0.01)
	vvtest.Near(t, "rate", rate, 0.70, 0.01)
}
