package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/study"
)

func resultsOf(name string, trials ...study.Trial) *study.Results {
	i := slices.IndexFunc(study.Studies(), func(s study.Study) bool { return s.Name == name })
	return &study.Results{Study: study.Studies()[i], Protocol: study.Corrected, Budget: study.Long, Trials: trials}
}

func trialWith(dataset, method string, values map[string]string) study.Trial {
	return study.Trial{Key: study.Key{Dataset: dataset, Method: method}, Values: values}
}

func TestRowsOfTableThreeAreMarked(t *testing.T) {
	for _, c := range []struct {
		method, ll, sampleRMSE string
		want                   standing
	}{
		{"v3ae-gamma", "1170", "0.137", rowAgrees}, // Published: 1201.95 and 0.12.
		{"v3ae-gamma", "1160", "0.12", rowShort},
		{"v3ae-gamma", "1300", "0.14", rowShort},
		{"v3ae-gamma", "1240", "0.12", rowBetter},
		{"v3ae-gamma", "1200", "0.10", rowBetter},
		{"v3ae-gamma", "", "", rowShort},
		{"fixed-0.001", "-1500", "0.099", rowShort}, // Published: −1452.44 and 0.099.
		{"fixed-0.001", "-1400", "0.099", rowBetter},
	} {
		scores := map[string]string{"ll": c.ll, "sample_rmse": c.sampleRMSE}
		r := resultsOf("vae", trialWith("fashion-mnist", c.method, scores))
		if got := summarizeResults(r).standing("fashion-mnist", c.method); got != c.want {
			t.Errorf("%+v is marked %q", c, got)
		}
	}
}

func TestAPartlyFilledTableSaysSoAndMarksThePapersWinner(t *testing.T) {
	scores := map[string]string{"ll": "3100", "sample_rmse": "0.5"}
	r := resultsOf("vae", trialWith("fashion-mnist", "student", scores), trialWith("shapes", "vae", scores))
	if got := vaeHeadline(r); !strings.Contains(got, "1 of 34. Agreeing with the paper: 1. Better: 0. Short: 0.") {
		t.Errorf("the headline is %q", got)
	}
	row := vaeBlocks(r)[0].Tables[0].Rows[0]
	ll, meanRMSE := row[1], row[2]
	if !strings.HasSuffix(ll.Note, "(best)") || strings.Contains(meanRMSE.Note, "best") {
		t.Errorf("the paper's Student-VAE wins only on LL, and the row is %v", row)
	}
}

func TestOursStandBesideTheSlidesUnderEachBinarisation(t *testing.T) {
	scores := func(estimate string) map[string]string { return map[string]string{"estimate": estimate, "bound": "95"} }
	r := resultsOf("vgp",
		trialWith("binarized-mnist", "vae-1", scores("90")),
		trialWith("mnist", "vae-1", scores("88")),
		trialWith("shapes", "vgp-1", scores("60")))
	var lines string
	for _, row := range besideSlides(r, summarize(r.Trials, vgpColumns)).Tables[0].Rows {
		for _, cell := range row {
			lines += cell.Text + "|"
		}
	}
	for _, want := range []string{
		fmt.Sprintf("86.76||%s|vae-1|90.00 (1)|95.00 (1)|%s|", drawnPixels, fixedPixels),
		fmt.Sprintf("86.76||%s|vae-1|88.00 (1)|95.00 (1)|%s|", drawnPixels, drawnPixels),
		"84.79|unknown|vgp-1|not run|",
	} {
		if !strings.Contains(lines, want) {
			t.Errorf("no row has %q:\n%s", want, lines)
		}
	}
}
