package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/numtext"
)

// verdict compares one of our means with the published one. Its value goes in cells.csv.
type verdict string

const (
	agrees  verdict = "yes"
	differs verdict = "no"
	// tooNoisy trials spread so widely that a large difference would pass as well.
	tooNoisy     verdict = "noisy"
	incomparable verdict = ""
)

const (
	// publishedTrials is how many trials stand behind each figure of the UCI tables.
	publishedTrials = 20
	// standardErrors is how far apart two means may lie, in standard errors of their difference.
	standardErrors = 3
	// An LL within closeLL nats always agrees. A test that would miss a gap of largeLL tells nothing.
	closeLL, largeLL = 0.1, 0.5
	// largeShare is the same for the other metrics, as a share of their size.
	largeShare = 0.5
)

const verdictRule = "A mean differs if it is more than three standard errors of the difference from the published " +
	"mean. LL is always allowed 0.1 nat, and the other metrics half of their last printed digit besides. " +
	"A mean that passes agrees, unless the test would also pass a gap of 0.5 nat in LL, or of half the size of " +
	"another metric: then it is too noisy to tell. A metric's size is the smaller of the two means, and at least " +
	"the median published RMSE of that kind on that data set."

// rmseOf names the RMSE that gives each metric its scale.
var rmseOf = map[string]string{
	"mean_bias": "mean_rmse", "mean_rmse": "mean_rmse",
	"var_bias": "var_rmse", "var_rmse": "var_rmse",
	"sample_bias": "sample_rmse", "sample_rmse": "sample_rmse",
}

// typicalSize is the median over methods of the published RMSE that scales a cell. It is 0 for LL.
func typicalSize(key cellKey, methods []string) float64 {
	var sizes []float64
	for _, method := range methods {
		size := numtext.Parse(printedCells()[cellKey{key.dataset, method, rmseOf[key.metric]}].mean)
		if !math.IsNaN(size) {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return stat.Quantile(0.5, stat.Empirical, sizes, nil)
}

// compare applies verdictRule.
func (p printed) compare(metric string, ours *summary, typicalSize float64) verdict {
	mean, std := numtext.Parse(p.mean), numtext.Parse(p.std)
	if math.IsNaN(mean) {
		return incomparable
	}
	ourStd := ours.std
	if len(ours.values) == 1 {
		ourStd = std
	}
	noise := standardErrors * math.Sqrt(std*std/publishedTrials+ourStd*ourStd/float64(len(ours.values)))

	allowed, large := max(noise, closeLL), largeLL
	if metric != "ll" {
		allowed = noise + math.Pow10(lastPlace(p.mean))/2
		large = largeShare * max(typicalSize, min(math.Abs(mean), math.Abs(ours.mean)))
	}
	gap := math.Abs(ours.mean - mean)
	switch {
	case math.IsNaN(gap) || gap > allowed:
		return differs
	case allowed > large:
		return tooNoisy
	}
	return agrees
}
