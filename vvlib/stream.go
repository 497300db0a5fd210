package vvlib

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/results"
	"github.com/vv/vv/vvlib/table"
)

// stream writes a row of results for each row that it reads, in constant memory.
// Predictions, explanations and the server's answers all take this way.
type stream struct {
	model   *Model
	encoder results.Encoder
	keep    []string // Columns of the table to copy.
	names   []string // Of the values.

	// blockRows is the most rows that are read at once, and chunkRows how many one core takes.
	blockRows, chunkRows int
	// prepare, if not nil, sees the first block before any values are asked for.
	prepare func(block inputBlock) error
	// values gives those of rows first to end−1 of a block, [row][name]. All cores call it.
	values func(block inputBlock, first, end int) ([][]float64, error)

	progress  func(rows int) // If not nil, it is called after each block.
	surprised func(Surprise) // If not nil, it is told of each once all rows are written.
}

// inputBlock is some consecutive rows of a table.
type inputBlock struct {
	*table.Table
	inputs encode.Values
	start  int // The number of rows before it.
}

func (s stream) run(ctx context.Context, to io.Writer, from *table.Reader) error {
	const mostCells = 1 << 20 // A block's cells and its results are held in memory.
	rows := max(1, min(s.blockRows, mostCells/(from.Width()+len(s.names))))

	written, surprises := 0, []Surprise(nil)
	err := eachBlock(ctx, from, rows, func(t *table.Table) error {
		inputs, err := s.model.description.Schema.InputValues(t)
		if err != nil {
			return err
		}
		text, err := s.encode(inputBlock{t, inputs, written}) // Nothing is written until the block is known to be sound.
		if err != nil {
			return err
		}
		surprises = mergeSurprises(surprises, s.model.surprises(t, inputs))
		written += t.Len()
		if s.progress != nil {
			s.progress(written)
		}
		_, err = to.Write(text)
		return err
	})
	if err != nil {
		return err
	}
	if s.surprised != nil {
		for _, surprise := range surprises {
			s.surprised(surprise)
		}
	}
	_, err = to.Write(s.encoder.End())
	return err
}

// eachBlock calls use with each block in turn, and reads the next one meanwhile. The last may be empty.
func eachBlock(ctx context.Context, from *table.Reader, rows int, use func(*table.Table) error) error {
	block, err := from.Next(rows)
	for err == nil && block.Len() == rows {
		used, full := make(chan error), block
		go func() { used <- use(full) }()
		block, err = from.Next(rows)
		err = cmp.Or(<-used, context.Cause(ctx), err)
	}
	if err != nil {
		return err
	}
	return use(block)
}

// encode gives the text of a block, after the header if it is the first.
func (s stream) encode(block inputBlock) ([]byte, error) {
	kept, err := block.Find(s.keep...)
	if err != nil {
		return nil, err
	}
	var header []byte
	if block.start == 0 {
		header, err = s.begin(block, kept)
		if err != nil {
			return nil, err
		}
	}
	chunks := make([][]byte, (block.Len()+s.chunkRows-1)/s.chunkRows)
	err = parallel.Chunks(block.Len(), s.chunkRows, func(first, end int) error {
		values, err := s.values(block, first, end)
		if err != nil {
			return err
		}
		rows := make([]results.Row, len(values))
		for i := range rows {
			rows[i] = results.Row{Number: block.start + first + i, Values: values[i]}
			for _, column := range kept {
				rows[i].Kept = append(rows[i].Kept, block.Columns[column].Written(first+i))
			}
		}
		chunks[first/s.chunkRows] = s.encoder.Rows(rows)
		return nil
	})
	return append(header, slices.Concat(chunks...)...), err
}

func (s stream) begin(block inputBlock, kept []int) (header []byte, err error) {
	var keptNames []string
	for _, column := range kept {
		name := block.Columns[column].Name
		if slices.Contains(keptNames, name) || slices.Contains(s.names, name) {
			return nil, fmt.Errorf("%s: keeping column %q would give two columns of that name", block.Source, name)
		}
		keptNames = append(keptNames, name)
	}
	if s.prepare != nil {
		err = s.prepare(block)
	}
	return s.encoder.Begin(keptNames, s.names), err
}
