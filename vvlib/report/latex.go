package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/gomlx/compute/support/xslices"
)

var latexEscape = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
	"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "[", "{[}", "]", "{]}", "--", "-{}-", "\n", " ",
	"±", `$\pm$`, "†", `$\dagger$`, "✓", `$\checkmark$`, "✗", `$\times$`, "≥", `$\geq$`, "−", "$-$",
).Replace

const latexPreamble = `\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{amssymb,booktabs,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\newsavebox{\vvbox}
\newcommand{\vvfit}[1]{\sbox{\vvbox}{#1}%
\ifdim\wd\vvbox>\linewidth\resizebox{\linewidth}{!}{\usebox{\vvbox}}\else\usebox{\vvbox}\fi\par}
\begin{document}
`

func (d Document) writeLaTeX(to io.Writer) error {
	var out strings.Builder
	row := func(cells []string) { fmt.Fprintf(&out, "%s \\\\\n", strings.Join(cells, " & ")) }
	fmt.Fprintf(&out, "%s\\section*{%s}\n", latexPreamble, latexEscape(d.Title))
	for i, b := range d.Blocks {
		if i == 1 && d.contents() != nil {
			out.WriteString("\\tableofcontents\n")
		}
		if b.part != "" {
			fmt.Fprintf(&out, "\\section{%s}\n", latexEscape(b.part))
		}
		if b.Heading != "" {
			fmt.Fprintf(&out, "\\subsection*{%s}\n", latexEscape(b.Heading))
		}
		fmt.Fprintf(&out, "%s\n\n", latexEscape(b.Text))
		for _, t := range b.Tables {
			fmt.Fprintf(&out, "\\vvfit{\\footnotesize\\begin{tabular}{%s}\n\\toprule\n", strings.Repeat("l", len(t.Header)))
			row(xslices.Map(t.Header, latexEscape))
			out.WriteString("\\midrule\n")
			for _, cells := range t.Rows {
				row(xslices.Map(cells, Cell.latex))
			}
			out.WriteString("\\bottomrule\n\\end{tabular}}\n")
		}
		if b.Figure != nil {
			fmt.Fprintf(&out, "\\vvfit{\\includegraphics[scale=0.5]{%s.png}}\n", b.Name)
		}
	}
	_, err := io.WriteString(to, out.String()+"\\end{document}\n")
	return err
}

func (c Cell) latex() string {
	text := latexEscape(c.Text)
	if c.Bold {
		text = `\textbf{` + text + "}"
	} else if c.Italic {
		text = `\textit{` + text + "}"
	}
	if c.Note == "" {
		return text
	}
	return `\begin{tabular}[t]{@{}l@{}}` + text + `\\{\scriptsize ` + latexEscape(c.Note) + `}\end{tabular}`
}
