package records

import (
	"fmt"
	"strings"
)

// otherFormats are those that are not read, by the bytes that they have at an offset.
var otherFormats = []struct {
	offset      int
	magic, name string
}{
	{0, "\xd0\xcf\x11\xe0", "an old .xls or an encrypted workbook"},
	{0, "ARROW1\x00", "an Arrow or Feather file"},
	{0, "\xff\xff\xff\xff", "an Arrow stream"},
	{0, "FEA1\x00", "a Feather file"},
	{0, "ORC\x0a\x06", "an ORC file"},
	{0, "ORC\x11", "an ORC file"},
	{0, "Obj\x01", "an Avro file"},
	{0, "PARE\x15", "an encrypted Parquet file"},
	{0, "SQLite format 3\x00", "an SQLite database"},
	{8, "DUCK\x40", "a DuckDB database"},
	{0, "\x89HDF", "an HDF5 or NetCDF file"},
	{0, "\x93NUMPY", "a NumPy array"},
	{0, "\x80\x02", "a Python pickle"},
	{0, "\x80\x03", "a Python pickle"},
	{0, "\x80\x04", "a Python pickle"},
	{0, "\x80\x05", "a Python pickle"},
	{0, "X\n\x00\x00\x00", "an R .rds file"},
	{4, "\nX\n\x00", "an R .RData file"},
	{0, "MATLAB 5.0 MAT", "a MATLAB file"},
	{0, "$FL2", "an SPSS file"},
	{0, "<stata_dta>", "a Stata file"},
	{12, "\xc2\xea\x81\x60", "a SAS file"},
	{0, "\x28\xb5\x2f\xfd", "a zstd archive"},
	{4, "1AY&SY", "a bzip2 archive"},
	{0, "\xfd7zXZ", "an xz archive"},
	{0, "\x04\x22\x4d\x18", "an LZ4 archive"},
	{0, "7z\xbc\xaf", "a 7-Zip archive"},
	{0, "Rar!\x1a", "a RAR archive"},
	{257, "ustar\x00", "a tar archive"},
	{257, "ustar  \x00", "a tar archive"},
	{0, "%PDF-", "a PDF document"},
	{0, "\x89PNG", "a PNG picture"},
	{0, "\xff\xd8\xff", "a JPEG picture"},
	{0, "<?xml", "an XML document"},
	{0, "<!DOCTYPE", "an HTML page"},
	{0, "<!doctype", "an HTML page"},
	{0, "<html", "an HTML page"},
	{0, "<table ", "an HTML page"},
	{0, "<table>", "an HTML page"},
}

// otherFormat names the format of a file that begins this way, or is "".
func otherFormat(start string) string {
	for _, format := range otherFormats {
		if format.offset < len(start) && strings.HasPrefix(start[format.offset:], format.magic) {
			return format.name
		}
	}
	return ""
}

// otherArchives are the zip archives that are not .xlsx workbooks, by a file that they hold.
var otherArchives = map[string]string{
	"xl/workbook.bin":    "an .xlsb workbook",
	"content.xml":        "an OpenDocument (.ods) file",
	"Index/Document.iwa": "a Numbers document",
	"word/document.xml":  "a Word document",
	"model.json":         "a vv model",
}

func notRead(format string) error {
	return fmt.Errorf("this is %s, which is not read; save it as CSV, .xlsx, Parquet or JSON Lines", format)
}
