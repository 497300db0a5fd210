package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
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

// mentions checks that text has each of the parts.
func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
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
	out := succeed(t, "", "fit data.csv --target =<y> -o model.vv --method student --steps 300 --rate 0.01")
	if out != "" {
		t.Errorf("fit wrote %q to standard output", out)
	}
}

func TestFailuresGiveOneMessageAndLoseNothing(t *testing.T) {
	inFolderWithModel(t)
	model, data := string(must(os.ReadFile("model.vv"))), string(must(os.ReadFile("data.csv")))
	write(t, "cut.vv", model[:len(model)/2])
	write(t, "empty.csv", "")
	write(t, "text.csv", data+"61,many\n")
	for line, want := range map[string]string{
		"fit data.csv --target z -o model.vv":    `data.csv has no column "z"`,
		"fit text.csv --target =<y> -o model.vv": `text.csv, row 62, column "=<y>": "many" is not a number`,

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
		mentions(t, succeed(t, "", line), want)
	}
}

func TestFetchGoesOnAfterASetThatFails(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("VV_DATA", ".")
	if err := os.MkdirAll("uci/boston", 0o777); err != nil {
		t.Fatal(err)
	}
	write(t, "uci/boston/housing.data", "1 2\n") // A file of the user's is never downloaded again.
	o := vv(t, "", "data fetch boston concrete")
	mentions(t, o.stderr, "is not the boston data", "vv: 1 of 2 data sets were not fetched: boston")
	if o.status != 1 || o.stdout != "concrete: embedded\n" {
		t.Errorf("%+v", o)
	}
}
