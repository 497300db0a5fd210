package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/images"
)

// asCommand makes the test binary behave as vv, for tests that send signals.
const asCommand = "VV_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type outcome struct {
	status         int
	stdout, stderr string
}

func vv(t *testing.T, stdin, line string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), strings.Fields(line), strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, stdin, line string) string {
	t.Helper()
	o := vv(t, stdin, line)
	if o.status != 0 {
		t.Fatalf("vv %s: %+v", line, o)
	}
	return o.stdout
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// inFolderWithModel moves to a new folder that has data.csv and model.vv.
func inFolderWithModel(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	text := "x,=<y>\n"
	for i := range 60 {
		text += fmt.Sprintf("%d,%.4f\n", i, float64(2*i)+5*math.Sin(float64(i*i)))
	}
	write(t, "data.csv", text)
	if out := succeed(t, "", "fit data.csv --target =<y> -o model.vv --method student --steps 300 --rate 0.01"); out != "" {
		t.Errorf("fit wrote %q to standard output", out)
	}
}

func TestFitPredictAndCheck(t *testing.T) {
	inFolderWithModel(t)
	rows := must(csv.NewReader(strings.NewReader(succeed(t, "X\n10\n50\n", "predict model.vv - --level 0.8 --quantiles 0.1,0.5 --samples 1"))).ReadAll())
	if got := strings.ReplaceAll(strings.Join(rows[0], ","), "'=<y>", "y"); got != "y_mean,y_std,y_lower,y_upper,y_q0.1,y_q0.5,y_sample1" || len(rows) != 3 {
		t.Fatalf("predict wrote %q", rows)
	}
	for i, truth := range []float64{20, 100} {
		var mean, std, lower, upper, tenth, median float64
		must(fmt.Sscan(strings.Join(rows[i+1], " "), &mean, &std, &lower, &upper, &tenth, &median))
		if math.Abs(mean-truth) > 5 || std < 1 || math.Abs(lower-tenth) > 1e-9 || median != mean || upper <= mean {
			t.Errorf("for a true mean of %g, predict wrote %q", truth, rows[i+1])
		}
	}

	var scores map[string]float64
	if err := json.Unmarshal([]byte(succeed(t, "", "check model.vv data.csv --json --html page.html")), &scores); err != nil || scores["rows"] != 60 || scores["mean_rmse"] > 6 {
		t.Errorf("check wrote %v: %v", scores, err)
	}
	if page := string(must(os.ReadFile("page.html"))); !strings.Contains(page, "=&lt;y&gt;") || !strings.Contains(page, "data:image/png") {
		t.Errorf("the page is %.500s", page)
	}
}

func TestFailuresGiveOneMessageAndLoseNothing(t *testing.T) {
	inFolderWithModel(t)
	model, data := string(must(os.ReadFile("model.vv"))), string(must(os.ReadFile("data.csv")))
	write(t, "cut.vv", model[:len(model)/2])
	write(t, "empty.csv", "")
	write(t, "text.csv", data+"61,many\n")
	for line, want := range map[string]string{
		"fit data.csv --target z -o model.vv":                             `data.csv has no column "z"`,
		"fit text.csv --target =<y> -o model.vv":                          `text.csv, row 62, column "=<y>": "many" is not a number`,
		"fit empty.csv --target y -o model.vv":                            "empty.csv is empty",
		"fit absent.csv --target y -o model.vv":                           "absent.csv",
		"fit data.csv --target x -o model.vv --method normal --rate 1e12": "diverged",
		"fit data.csv --target x -o data.csv":                             "would overwrite",
		"fit data.csv --target x -o absent/model.vv":                      "no folder absent",
		"fit data.csv -o model.vv":                                        "target",
		"predict cut.vv data.csv":                                         "cut.vv: the model is truncated",
		"predict data.csv model.vv":                                       "data.csv: this is not a vv model",
		"predict model.vv data.csv --level 90":                            "between 0 and 1",
		"predict model.vv":                                                "a model and a table",
		"check model.vv data.csv --html model.vv":                         "would overwrite",
		"reproduce uci --out out --shard 3":                               "I/N",
		"report .":                                                        "no results",
		"data fetch iris":                                                 "unknown data set",
		"install abacus":                                                  "plugin",
	} {
		o := vv(t, "", line)
		message := o.stderr[max(0, strings.Index(o.stderr, "vv: ")):]
		if o.status != 1 || o.stdout != "" || strings.Count(message, "\n") != 1 || !strings.Contains(message, want) {
			t.Errorf("vv %s: %+v; want one line with %q", line, o, want)
		}
	}
	if string(must(os.ReadFile("model.vv"))) != model || string(must(os.ReadFile("data.csv"))) != data {
		t.Error("a failure changed a file")
	}
}

func TestInformation(t *testing.T) {
	for line, want := range map[string]string{
		"env": "vector kernels", "data list": "Yeh (1998)", "data fetch concrete": "concrete: embedded",
		"bench standard --json --seconds 0.05": `{"name":"standard","ms_per_model_step":`,
	} {
		if got := succeed(t, "", line); !strings.Contains(got, want) {
			t.Errorf("vv %s wrote %q", line, got)
		}
	}
}

func TestTheDefaultModelComparesAndSuggests(t *testing.T) {
	inFolderWithModel(t)
	if o := vv(t, "", "fit data.csv --target =<y> -o best.vv --steps 50 --time x"); !strings.Contains(o.stderr, `["x"]: numbers`) {
		t.Errorf("fit: %+v", o)
	}
	if o := vv(t, "x,note\n,blank\n", "predict best.vv -"); !strings.Contains(o.stdout, "_model_std") || !strings.Contains(o.stderr, `row 2, column "x": a missing cell`) {
		t.Errorf("predict: %+v", o)
	}
	if got := succeed(t, "x\n30\n500\n31\n", "suggest best.vv - -n 1"); got != "rank,row\n1,3\n" {
		t.Errorf("suggest wrote %q", got)
	}
	if got := succeed(t, "", "compare data.csv --target =<y> --methods ensemble,Normal --folds 2 --steps 30"); !strings.Contains(got, "Wins (ties)") || !strings.Contains(got, "| ensemble | normal |") {
		t.Errorf("compare wrote %s", got)
	}
}

func TestAutoencoders(t *testing.T) {
	t.Chdir(t.TempDir())
	shapes := dataset.Shapes(30, 1)
	for name, set := range map[string]images.Set{"shapes.npy": shapes, "mean.npy": shapes.First(1)} {
		var file strings.Builder
		if err := set.WriteNPY(&file); err != nil {
			t.Fatal(err)
		}
		write(t, name, file.String())
	}
	succeed(t, "", "vae fit shapes.npy -o model.vv --budget quick --steps 10")
	for line, n := range map[string]int{"reconstruct model.vv shapes.npy": 30, "fill model.vv mean.npy --mask mean.npy": 1, "sample model.vv -n 3": 3} {
		succeed(t, "", "vae "+line+" -o out")
		if got := must(os.Stat("out/std.npy")).Size(); got != int64(128+4*256*n) {
			t.Errorf("vae %s wrote %d bytes", line, got)
		}
	}
	if got := succeed(t, "", "vae score model.vv shapes.npy"); !strings.HasPrefix(got, "image,ll\n1,") || strings.Count(got, "\n") != 31 {
		t.Errorf("score wrote %q", got)
	}
	if got := succeed(t, "", "vae check model.vv shapes.npy --json"); !strings.Contains(got, `"rows":30`) {
		t.Errorf("check wrote %q", got)
	}
	for line, want := range map[string]string{
		"vae reconstruct model.vv mean.npy -o .": "would overwrite", "vae fit model.vv -o other.vv": "model.vv: this is not an IDX", "predict model.vv -": `a "vae" model`,
	} {
		if o := vv(t, "", line); o.status != 1 || !strings.Contains(o.stderr, want) {
			t.Errorf("vv %s: %+v", line, o)
		}
	}

	succeed(t, "", "reproduce vae --budget quick --datasets shapes --methods fixed-0.001 --trials 1 --out runs")
	if page := succeed(t, "", "report runs --format html"); strings.Count(page, "data:image/png") != 2 || len(must(filepath.Glob("*/*.checkpoint"))) > 0 {
		t.Errorf("the report is %.2000s", page)
	}
}
