"""Settings that make nbconvert's HTML exporter write one page that needs no network and no script."""

import re
from dataclasses import dataclass
from pathlib import Path

import jinja2
import mistune
import nh3
from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.go import GoLexer
from traitlets.config import Config

CONTENTS = "00-contents.ipynb"

MATHML_TAGS = {
    "math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow", "mspace", "msqrt",
    "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
MATHML_ATTRIBUTES = {
    "xmlns", "accent", "columnalign", "columnspacing", "display", "displaystyle", "fence", "form", "linethickness",
    "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rowspacing", "rspace", "scriptlevel", "stretchy",
}  # fmt: skip

# What JupyterLab's "Sanitize HTML output" leaves: text, tables, pictures and mathematics, and no script.
SANITIZER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | MATHML_TAGS | {"progress"},
    attributes=nh3.ALLOWED_ATTRIBUTES | {"*": MATHML_ATTRIBUTES | {"class", "id", "style", "value", "max", "width"}},
    filter_style_properties={"background", "border-left", "color", "overflow-x", "padding-left", "text-align"},
    url_schemes=nh3.ALLOWED_URL_SCHEMES | {"data"},
    link_rel=None,
)


class MathMLRenderer(IPythonRenderer):
    """Typesets mathematics now, where nbconvert would leave it to a script on a CDN."""

    def block_math(self, body: str) -> str:
        return f'<span class="math">{mathml(body, "block")}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def inline_math(self, body: str) -> str:
        return mathml(body, "inline")

    def heading(self, text: str, level: int, **_: object) -> str:
        name = anchor(BeautifulSoup(text, "html.parser").get_text())
        return f'<h{level} id="{mistune.escape(name)}">{text}</h{level}>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, url if "://" in url else page_file(url), title)


def mathml(latex: str, display: str) -> str:
    # TeX sets a space after a function's name and around a tilde, and latex2mathml does not.
    spaced = re.sub(r"(\\(?:log|cos|sin))\b(?! *(?:[(_]|\\left))", r"\\,\1\\,", latex).replace(r"\sim ", r"\;\sim\;")
    return convert(spaced, display=display)


def anchor(heading: str) -> str:
    """The same as JupyterLab's, so that one link serves both."""
    return heading.replace(" ", "-")


def page_file(notebook: str) -> str:
    return notebook.replace(CONTENTS, "index.html").replace(".ipynb", ".html")


@jinja2.pass_context
def markdown(context: jinja2.runtime.Context, source: str, cell: NotebookNode) -> str:
    """Pictures that the text names, by file or as attachments, go into the page."""
    renderer = MathMLRenderer(
        escape=False,
        embed_images=True,
        path=str(context["resources"]["metadata"].get("path", "")),
        attachments=cell.get("attachments"),
    )
    return MarkdownWithMath(renderer=renderer).render(source)


@jinja2.pass_context
def sanitize(context: jinja2.runtime.Context, html: str) -> str:
    return SANITIZER.clean(html) if context["resources"]["should_sanitize_html"] else html


def go_code(source: str) -> str:
    return highlight(source, GoLexer(), HtmlFormatter())


@dataclass
class Heading:
    level: int
    text: str
    anchor: str


def outline(notebook: NotebookNode) -> list[Heading]:
    """Lists the headings of a notebook's text."""
    render = MarkdownWithMath(renderer=MathMLRenderer(escape=False)).render
    html = "".join(render(cell.source) for cell in notebook.cells if cell.cell_type == "markdown")
    tags = BeautifulSoup(html, "html.parser").select("h1, h2, h3")
    return [Heading(int(tag.name[1]), tag.get_text(), str(tag.get("id", ""))) for tag in tags]


CONFIG = Config()
CONFIG.HTMLExporter.template_file = "page.html.j2"
CONFIG.HTMLExporter.extra_template_paths = [str(Path(__file__).parent)]
CONFIG.HTMLExporter.filters = {
    "vv_markdown": "exporter.markdown",
    "vv_sanitize": "exporter.sanitize",
    "vv_code": "exporter.go_code",
    "vv_outline": "exporter.outline",
}
