package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/vv/vv/vvlib/figure"
)

//go:embed page.html
var pageTemplate string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"contents":     Document.contents,
		"partOf":       func(b Block) string { return b.part },
		"shortHeading": shortHeading,
		"image": func(f *figure.Figure) (template.URL, error) {
			image, err := f.PNG()
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(image)), err
		},
	}).Parse(pageTemplate))
})

func (d Document) writeHTML(to io.Writer) error { return templates().Execute(to, d) }

// Fragment is the document as HTML for use inside another page.
func (d Document) Fragment() (string, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, "blocks", d)
	return out.String(), err
}
