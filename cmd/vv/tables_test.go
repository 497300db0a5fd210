package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

func TestFitPredictAndCheck(t *testing.T) {
	inFolderWithModel(t)
	out := succeed(t, "X\n10\n50\n", "predict model.vv - --level 0.8 --quantiles 0.1,0.5 --samples 1")
	rows := must(csv.NewReader(strings.NewReader(out)).ReadAll())
	header := strings.ReplaceAll(strings.Join(rows[0], ","), "'=<y>", "y")
	if header != "y_mean,y_std,y_lower,y_upper,y_q0.1,y_q0.5,y_sample1" || len(rows) != 3 {
		t.Fatalf("predict wrote %q", rows)
	}
	for i, truth := range []float64{20, 100} {
		var mean, std, lower, upper, tenth, median float64
		must(fmt.Sscan(strings.Join(rows[i+1], " "), &mean, &std, &lower, &upper, &tenth, &median))
		if math.Abs(mean-truth) > 5 || std < 1 || math.Abs(lower-tenth) > 1e-9 || median != mean || upper <= mean {
			t.Errorf("for a true mean of %g, predict wrote %q", truth, rows[i+1])
		}
	}

	var scores struct {
		Rows int     `json:"rows"`
		RMSE float64 `json:"mean_rmse"`
	}
	err := json.Unmarshal([]byte(succeed(t, "", "check model.vv data.csv --json --html page.html")), &scores)
	if err != nil || scores.Rows != 60 || scores.RMSE == 0 || scores.RMSE > 6 {
		t.Errorf("check wrote %v: %v", scores, err)
	}
	mentions(t, string(must(os.ReadFile("page.html"))), "=&lt;y&gt;", "data:image/png")
}

func TestTheDefaultModelComparesAndSuggests(t *testing.T) {
	inFolderWithModel(t)
	fitted := vv(t, "", "fit data.csv --target =<y> -o best.vv --steps 50 --time x")
	mentions(t, fitted.stderr, `["x"]: numbers`)

	predicted := vv(t, "x,note\n,blank\n", "predict best.vv -")
	mentions(t, predicted.stdout, "_model_std")
	mentions(t, predicted.stderr, `row 2, column "x": a missing cell`)

	if got := succeed(t, "x\n30\n500\n31\n", "suggest best.vv - -n 1"); got != "rank,row\n1,3\n" {
		t.Errorf("suggest wrote %q", got)
	}
	compared := succeed(t, "", "compare data.csv --target =<y> --methods ensemble,Normal --folds 2 --steps 30")
	mentions(t, compared, "Wins (ties)", "| ensemble | normal |")
}
