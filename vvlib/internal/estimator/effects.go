package estimator

import (
	"math"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/predictive"
)

// Effect is the permutation importance of one input for one target: half the
// mean squared change of a prediction when that input is shuffled among the rows.
type Effect struct {
	Mean   float64 // Of the predicted mean, in squared stds of the target.
	Spread float64 // Of the log of the noise's std.
}

// Effects measures each input on random rows, in about that many predictions. It returns [inputs][targets].
func Effects(p Predictor, targets []encode.Scale, inputs encode.Values, predictions int) ([][]Effect, error) {
	const leastRows = 16
	// No input can explain more than all of a target, however wild a row it makes.
	const mostChange = 4 // Stds of the target.

	rows := min(inputs.Len(), max(leastRows, predictions/len(inputs)))
	chosen := inputs.Subset(random.Stream(0, "effects").Perm(inputs.Len())[:rows])
	usual, err := p.Predict(chosen)
	if err != nil {
		return nil, err
	}

	effects := make([][]Effect, len(inputs))
	return effects, parallel.Chunks(len(inputs), 1, func(input, _ int) error {
		shuffled := slices.Clone(chosen)
		shuffled[input] = slices.Concat(chosen[input][1:], chosen[input][:1])
		changed, err := p.Predict(shuffled)
		effects[input] = make([]Effect, len(targets))
		for row := range changed {
			for target, after := range changed[row] {
				before, effect := usual[row][target], &effects[input][target]
				shift := min(mostChange, math.Abs(after.Mean()-before.Mean())/targets[target].Std)
				widening := math.Log(noiseStd(after) / noiseStd(before))
				effect.Mean += shift * shift / float64(2*rows)
				effect.Spread += widening * widening / float64(2*rows)
			}
		}
		return err
	})
}

func noiseStd(d predictive.Distribution) float64 {
	if e, ok := d.(predictive.Ensemble); ok {
		return max(e.NoiseStd(), math.SmallestNonzeroFloat32)
	}
	return math.Sqrt(d.Variance())
}
