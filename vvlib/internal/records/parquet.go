package records

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gomlx/compute/dtypes/float16"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// parquetBatchCells is about how many values are decoded at a time.
const parquetBatchCells = 1 << 14

// parquetReader reads one row group at a time, page by page.
type parquetReader struct {
	groups  []parquet.RowGroup // Those not yet begun.
	rows    parquet.Rows       // Of the current group.
	left    int64              // Rows that the current group says it still has.
	columns map[int]parquetColumn
	batch   []parquet.Row
	ready   []parquet.Row
	cells   []Cell
	line    int
}

// parquetColumn is a column of single values. Lists and structures have none.
type parquetColumn struct {
	index int
	cell  func(parquet.Value) Cell
}

func openParquet(content *io.SectionReader, _ Options) (source *Source, err error) {
	defer asDamage(&err)
	if err := checkParquetFooter(content); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	p := &parquetReader{groups: file.RowGroups(), columns: map[int]parquetColumn{}}
	source = &Source{Layout: Named, read: p.read}
	halves := halfColumns(file.Metadata().Schema)
	for _, column := range file.Root().Columns() {
		if !column.Leaf() || column.Repeated() {
			source.Notes = append(source.Notes, fmt.Sprintf("column %q is nested, and is left out", column.Name()))
			continue
		}
		cell := parquetCell(column.Type())
		if halves[column.Index()] {
			cell = halfCell
		}
		p.columns[column.Index()] = parquetColumn{len(source.Names), cell}
		source.Names = append(source.Names, strings.TrimSpace(column.Name()))
	}
	p.cells = make([]Cell, len(source.Names))
	p.batch = make([]parquet.Row, 1+parquetBatchCells/(1+len(source.Names)))
	return source, nil
}

// checkParquetFooter refuses a footer longer than the file, for which the library would take memory.
func checkParquetFooter(content *io.SectionReader) error {
	var end [8]byte // The footer's length, and the magic bytes again.
	_, err := content.ReadAt(end[:], max(0, content.Size()-int64(len(end))))
	if err != nil || int64(binary.LittleEndian.Uint32(end[:])) > content.Size() {
		return errors.New("it has no footer")
	}
	return nil
}

// asDamage names the format in an error, and makes one of a panic, which is how the library meets some damage.
func asDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("the Parquet file is damaged or cut short: %.200s", (*err).Error())
	}
}

func (p *parquetReader) read() (Record, error) {
	for len(p.ready) == 0 {
		if p.left <= 0 && len(p.groups) == 0 {
			return Record{}, io.EOF
		}
		if err := p.refill(); err != nil {
			return Record{}, err
		}
	}
	if err := p.convert(p.ready[0]); err != nil {
		return Record{}, err
	}
	p.ready = p.ready[1:]
	p.line++
	return Record{Cells: p.cells, Line: p.line}, nil
}

func (p *parquetReader) refill() (err error) {
	defer asDamage(&err)
	if p.left <= 0 {
		if p.rows != nil {
			p.rows.Close()
		}
		p.rows, p.left, p.groups = p.groups[0].Rows(), p.groups[0].NumRows(), p.groups[1:]
		return nil
	}
	n, err := p.rows.ReadRows(p.batch[:min(p.left, int64(len(p.batch)))])
	p.ready, p.left = p.batch[:n], p.left-int64(n)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n == 0:
		return fmt.Errorf("it lacks %d rows after row %d", p.left, p.line)
	}
	return nil
}

func (p *parquetReader) convert(row parquet.Row) (err error) {
	defer asDamage(&err)
	clear(p.cells)
	found := 0
	for _, value := range row {
		column, ok := p.columns[value.Column()]
		if !ok {
			continue
		}
		found++
		if !value.IsNull() {
			p.cells[column.index] = column.cell(value)
		}
	}
	if found != len(p.cells) {
		return fmt.Errorf("row %d has %d of %d values", p.line+1, found, len(p.cells))
	}
	return nil
}

// parquetCell returns what turns a column's values into cells, by their logical type.
func parquetCell(kind parquet.Type) func(parquet.Value) Cell {
	var logical format.LogicalTypeValue
	if kind.LogicalType() != nil {
		logical = kind.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(v parquet.Value) Cell { return dateCell(time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32()))) }
	case *format.TimestampType:
		unit := logical.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return func(v parquet.Value) Cell {
			return dateCell(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit)))
		}
	case *format.TimeType:
		unit := logical.Unit.Value.Duration()
		return func(v parquet.Value) Cell { return Cell{Text: spelling.FormatClock(time.Duration(whole(v)) * unit)} }
	case *format.DecimalType:
		return func(v parquet.Value) Cell { return decimalCell(v, logical.Scale) }
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedCell
		}
	}
	return physicalCell
}

// halfColumns marks the columns of 16-bit floats, which the library takes for plain bytes.
func halfColumns(schema []format.SchemaElement) (isHalf []bool) {
	for _, element := range schema {
		if element.Type.Valid { // Only a leaf has one.
			_, ok := element.LogicalType.Value.(*format.Float16Type)
			isHalf = append(isHalf, ok)
		}
	}
	return isHalf
}

func halfCell(v parquet.Value) Cell {
	return stored(float16.Float16(binary.LittleEndian.Uint16(v.ByteArray())).Float64())
}

func physicalCell(v parquet.Value) Cell {
	switch v.Kind() {
	case parquet.Boolean:
		return Cell{Text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32, parquet.Int64:
		cell := stored(float64(whole(v)))
		if max(cell.Value, -cell.Value) >= leastInexact {
			cell.Text = strconv.FormatInt(whole(v), 10)
		}
		return cell
	case parquet.Float: // 0.1 stays 0.1, as in the same table's CSV, and does not become 0.10000000149.
		value, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v.Float()), 'e', -1, 32), 64)
		return stored(value)
	case parquet.Double:
		return stored(v.Double())
	case parquet.Int96: // Spark's timestamp: nanoseconds since midnight, then the Julian day.
		const unixEpochJulianDay = 2440588
		midnight := time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int96()[2])-unixEpochJulianDay)
		return dateCell(midnight.Add(time.Duration(v.Int96().Int64())))
	}
	if !utf8.Valid(v.ByteArray()) {
		return Cell{Text: "0x" + hex.EncodeToString(v.ByteArray())}
	}
	return Cell{Text: strings.TrimSpace(string(v.ByteArray()))}
}

// leastInexact is where whole numbers have more digits than a float64 is sure to keep.
const leastInexact = 1e15

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedCell(v parquet.Value) Cell {
	value := v.Uint64()
	if v.Kind() == parquet.Int32 {
		value = uint64(v.Uint32())
	}
	cell := stored(float64(value))
	if value >= leastInexact {
		cell.Text = strconv.FormatUint(value, 10)
	}
	return cell
}

// decimalCell reads a whole number, or the bytes of one in two's complement, over 10^scale.
func decimalCell(v parquet.Value, scale int32) Cell {
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(whole(v))
	} else if raw := v.ByteArray(); len(raw) > 0 {
		unscaled.SetBytes(raw)
		if int8(raw[0]) < 0 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
	}
	value, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", unscaled, -scale), 64)
	return stored(value)
}

func dateCell(at time.Time) Cell { return Cell{Text: spelling.FormatDate(at)} }
