package vvlib

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/profile"
	"github.com/vv/vv/vvlib/internal/results"
	"github.com/vv/vv/vvlib/internal/shapley"
	"github.com/vv/vv/vvlib/table"
)

const (
	// pointsPerRow is about how many predictions explain one row by default. It takes two
	// for each background row and input, so the background shrinks as the inputs grow.
	pointsPerRow, leastBackground = 320, 4
	// candidateBackgrounds is how many are tried, for the one whose base is nearest the average prediction.
	candidateBackgrounds = 32
	// explainedBlock is how many rows are explained between reports of progress.
	explainedBlock = 500
)

// ExplainOptions configure Explain and WriteExplanations. The zero value works.
type ExplainOptions struct {
	// Background is the number of typical training rows that each row is set against, up to 256.
	// More are slower and more exact. 0 means 160 over the number of inputs, and 4 at least.
	Background int
	// Keep names columns of the table that WriteExplanations copies, as Output.Keep does.
	Keep []string
	// Progress, if not nil, is told now and then how many rows are done.
	Progress func(rows int)
	// Surprised, if not nil, is told of each Surprise at the end.
	Surprised func(Surprise)
}

// Explanation says why one target's predictions differ from a typical row's.
type Explanation struct {
	Target string   `json:"target"`
	Inputs []string `json:"inputs"`
	// Mean explains the predicted mean, and Std the predicted standard deviation. Both are in the target's units.
	Mean Attribution `json:"mean"`
	Std  Attribution `json:"std"`
}

// Attribution shares one predicted quantity out among the inputs, by their Shapley values. For each row,
//
//	Predicted[row] = Base + Σ Contributions[row][input].
type Attribution struct {
	// Base is the average over the background.
	Base float64 `json:"base"`
	// Importance is the average size of each input's contribution, by the input's name.
	Importance    map[string]float64 `json:"importance"`
	Predicted     []float64          `json:"predicted"`
	Contributions [][]float64        `json:"contributions"`
}

// MarshalJSON writes null for a number that is not finite.
func (e Explanation) MarshalJSON() ([]byte, error) {
	type plain Explanation
	return results.Marshal(plain(e))
}

// Explain gives each row's contributions by input, for each target. It describes the model, and not what causes what.
//
// A model from before training rows were summarised takes its background from the table's
// first 500 rows, of which there must be 20 at least. Info tells of such a model.
func (m *Model) Explain(ctx context.Context, t *table.Table, options ExplainOptions) ([]Explanation, error) {
	inputs, err := m.description.Schema.InputValues(t)
	if err != nil {
		return nil, err
	}
	e, err := m.newExplainer(ctx, inputBlock{Table: t, inputs: inputs}, options.Background)
	if err != nil {
		return nil, err
	}
	rows := make([]explainedRow, t.Len())
	for start := 0; start < len(rows); start += explainedBlock {
		count := min(explainedBlock, len(rows)-start)
		err := parallel.Chunks(count, 1, func(i, _ int) (err error) {
			rows[start+i], err = e.explain(t, inputs, start+i)
			return err
		})
		if err != nil {
			return nil, err
		}
		if options.Progress != nil {
			options.Progress(start + count)
		}
	}
	if options.Surprised != nil {
		for _, surprise := range m.surprises(t, inputs) {
			options.Surprised(surprise)
		}
	}

	var explanations []Explanation
	names := m.Inputs()
	for target, name := range m.Targets() {
		mean, std := outputsOf(target)
		explanations = append(explanations,
			Explanation{name, names, e.attribution(mean, names, rows), e.attribution(std, names, rows)})
	}
	return explanations, nil
}

// WriteExplanations writes what Explain gives as CSV, with a row for each row that it reads, in
// constant memory. For a target y and an input x, the columns are y_mean, y_mean_base and
// y_mean_from_x, then the same of y_std.
func (m *Model) WriteExplanations(ctx context.Context, to io.Writer, from *table.Reader, options ExplainOptions) error {
	s := stream{
		model: m, encoder: results.CSV{}, keep: options.Keep, blockRows: explainedBlock, chunkRows: 1,
		progress: options.Progress, surprised: options.Surprised,
	}
	for _, y := range m.Targets() {
		for _, quantity := range []string{y + "_mean", y + "_std"} {
			s.names = append(s.names, quantity, quantity+"_base")
			for _, x := range m.Inputs() {
				s.names = append(s.names, quantity+"_from_"+x)
			}
		}
	}
	var e explainer
	s.prepare = func(block inputBlock) (err error) {
		e, err = m.newExplainer(ctx, block, options.Background)
		return err
	}
	s.values = func(block inputBlock, row, _ int) ([][]float64, error) {
		explained, err := e.explain(block.Table, block.inputs, row)
		var values []float64
		for output, predicted := range explained.outputs {
			values = append(values, predicted, e.shares.Base[output])
			values = append(values, explained.contributions[output]...)
		}
		return [][]float64{values}, err
	}
	return s.run(ctx, to, from)
}

// explainer explains the outputs of a model: the mean and then the std of each target.
type explainer struct {
	predictor estimator.Predictor
	shares    *shapley.Explainer
}

func outputsOf(target int) (mean, std int) { return 2 * target, 2*target + 1 }

type explainedRow struct {
	outputs       []float64
	contributions [][]float64 // [output][input]
}

// newExplainer looks at the block only if the model has no summary of its training rows.
func (m *Model) newExplainer(ctx context.Context, block inputBlock, background int) (e explainer, err error) {
	if background == 0 {
		background = max(leastBackground, pointsPerRow/2/len(block.inputs))
	}
	if background < 1 || background > profile.MaxBackground {
		return e, fmt.Errorf("the background must have from 1 to %d rows, not %d", profile.MaxBackground, background)
	}
	typical := m.description.Profile
	if typical == nil {
		if block.Len() < MinRows {
			return e, fmt.Errorf("%w, and %s has too few rows to stand in for them; "+
				"explain %d rows at least, or fit the model again", errNoProfile, block.Source, MinRows)
		}
		typical = profile.New(block.inputs.Slice(0, min(block.Len(), explainedBlock)), nil, 0)
	}
	e.predictor = stoppable{m.predictor, ctx}
	large := typical.Backgrounds(1, profile.MaxBackground)[0]
	chosen, err := shapley.Choose(e.outputs, typical.Backgrounds(candidateBackgrounds, background), large)
	if err != nil {
		return e, err
	}
	e.shares, err = shapley.New(e.outputs, chosen)
	return e, err
}

// outputs is a shapley.Func.
func (e explainer) outputs(points [][]float64) ([][]float64, error) {
	rows, err := e.predictor.Predict(points)
	outputs := make([][]float64, len(rows))
	for i, row := range rows {
		for _, d := range row {
			outputs[i] = append(outputs[i], d.Mean(), math.Sqrt(d.Variance()))
		}
	}
	return outputs, err
}

func (e explainer) explain(t *table.Table, inputs encode.Values, row int) (explainedRow, error) {
	outputs, contributions, err := e.shares.Explain(inputs.Row(row))
	if err != nil {
		return explainedRow{}, fmt.Errorf("%s: %w", t.Place(row), err)
	}
	return explainedRow{outputs, contributions}, nil
}

func (e explainer) attribution(output int, inputs []string, rows []explainedRow) Attribution {
	a := Attribution{Base: e.shares.Base[output], Importance: map[string]float64{}}
	for _, row := range rows {
		a.Predicted = append(a.Predicted, row.outputs[output])
		a.Contributions = append(a.Contributions, row.contributions[output])
		for input, contribution := range row.contributions[output] {
			a.Importance[inputs[input]] += math.Abs(contribution) / float64(len(rows))
		}
	}
	return a
}
