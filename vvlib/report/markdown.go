package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/gomlx/compute/support/xslices"
)

var markdownEscape = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "|", `\|`, "[", `\[`, "]", `\]`, "#", `\#`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "\n", " ",
).Replace

func (d Document) writeMarkdown(to io.Writer) error {
	var out strings.Builder
	paragraph := func(prefix, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%s%s\n\n", prefix, markdownEscape(text))
		}
	}
	row := func(cells []string) { fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | ")) }
	paragraph("# ", d.Title)
	contents := d.contents()
	headingMark := "## "
	for i, b := range d.Blocks {
		if i == 1 && contents != nil {
			paragraph("## ", "Contents")
			writeMarkdownContents(&out, contents)
			headingMark = "### "
		}
		paragraph("## ", b.part)
		if contents != nil {
			fmt.Fprintf(&out, "<a id=\"%s\"></a>\n\n", b.Name)
		}
		paragraph(headingMark, b.Heading)
		paragraph("", b.Text)
		for _, t := range b.Tables {
			row(xslices.Map(t.Header, markdownEscape))
			out.WriteString(strings.Repeat("|---", len(t.Header)) + "|\n")
			for _, cells := range t.Rows {
				row(xslices.Map(cells, Cell.markdown))
			}
			out.WriteString("\n")
		}
		if b.Figure != nil {
			fmt.Fprintf(&out, "![%s](%s.png)\n\n", markdownEscape(b.Figure.Description), b.Name)
		}
	}
	_, err := io.WriteString(to, out.String())
	return err
}

func writeMarkdownContents(out *strings.Builder, contents []contentsPart) {
	for _, part := range contents {
		links := xslices.Map(part.Blocks, func(b Block) string {
			return fmt.Sprintf("[%s](#%s)", markdownEscape(shortHeading(b)), b.Name)
		})
		fmt.Fprintf(out, "- %s: %s\n", markdownEscape(part.Title), strings.Join(links, ", "))
	}
	out.WriteString("\n")
}

func (c Cell) markdown() string {
	text := markdownEscape(c.Text)
	if c.Bold {
		text = "**" + text + "**"
	} else if c.Italic && text != "" {
		text = "*" + text + "*"
	}
	if c.Note != "" {
		text += "<br>" + markdownEscape(c.Note)
	}
	return text
}
