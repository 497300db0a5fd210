package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestAStrictCheckFailsAPipeline(t *testing.T) {
	inFolderWithModel(t)
	fresh, far := "x,=<y>\n", "x\n"
	for i := range 60 {
		fresh += fmt.Sprintf("%d,%.4f\n", i, float64(2*i)+5*math.Sin(float64(7*i*i+1)))
		far += fmt.Sprintln(1000 + i)
	}
	mentions(t, succeed(t, fresh, "check model.vv - --strict"), "Verdict: pass", "Mean RMSE", "typical error")
	mentions(t, succeed(t, "", "check model.vv data.csv"), "Verdict: fail. These rows are from the training table")

	o := vv(t, far, "check model.vv - --strict --json --html drift.html")
	var got struct{ Verdict string }
	if err := json.Unmarshal([]byte(o.stdout), &got); err != nil || got.Verdict != "fail" || o.status != 1 {
		t.Errorf("%+v: %v", o, err)
	}
	mentions(t, o.stderr, "vv: the check failed", `"x"`)
	mentions(t, string(must(os.ReadFile("drift.html"))), "Verdict: fail", "Drift of the inputs")
}

func TestInfoAndExplain(t *testing.T) {
	inFolderWithModel(t)
	mentions(t, succeed(t, "", "info model.vv"), `"student"`, `"=<y>"`, `"x"`, "held-out")
	mentions(t, succeed(t, "", "info model.vv --json"), `"kind":"regression"`, `"name":"x"`)
	mentions(t, vv(t, "", "info data.csv").stderr, "data.csv: this is not a vv model")

	rows := must(csv.NewReader(strings.NewReader(succeed(t, "id,x\n07,50\n", "explain model.vv - --keep id"))).ReadAll())
	var id string
	var mean, base, fromX float64
	must(fmt.Sscan(strings.Join(rows[1], " "), &id, &mean, &base, &fromX))
	if id != "07" || math.Abs(base+fromX-mean) > 1e-9 || math.Abs(fromX-2*(50-29.5)) > 5 {
		t.Errorf("explain wrote %q", rows)
	}
	mentions(t, succeed(t, "", "explain model.vv data.csv --json"), `"importance":{"x":`, `"contributions":[[`)
}

func TestTheComparisonsCSVHoldsNumbers(t *testing.T) {
	inFolderWithModel(t)
	out := succeed(t, "", "compare data.csv --target x --methods student --folds 2 --steps 20 --format csv")
	rows := must(csv.NewReader(strings.NewReader(out)).ReadAll())
	const texts = 3 // The method, the target and the test rows.
	if len(rows) != 2 || !strings.HasPrefix(out, "method,target,test_rows,folds,rows,ll,ll_std,") {
		t.Fatalf("compare wrote %s", out)
	}
	mentions(t, out, "\nstudent,x,random folds,2,60,")
	for _, cell := range rows[1][texts:] {
		if _, err := strconv.ParseFloat(cell, 64); err != nil {
			t.Error(err)
		}
	}
}
