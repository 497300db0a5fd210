"""Run notebooks from scratch and export them as a site that needs no network."""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import jinja2
import mistune
import nbformat
from latex2mathml.converter import convert
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name


@dataclass
class Page:
    file: str
    title: str
    cells: list[NotebookNode]


class MathMLRenderer(IPythonRenderer):
    """Typesets mathematics now, where nbconvert would leave it to a script on a CDN."""

    def block_math(self, body: str) -> str:
        return f'<div class="math">{convert(body, display="block")}</div>'

    def inline_math(self, body: str) -> str:
        return convert(body)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return mistune.HTMLRenderer.link(self, text, url.replace(".ipynb", ".html"), title)


def markdown(source: str) -> str:
    return MarkdownWithMath(renderer=MathMLRenderer(escape=False, exclude_anchor_links=True)).render(source)


def go_code(source: str) -> str:
    return highlight(source, get_lexer_by_name("go"), HtmlFormatter())


def write_atomically(path: Path, text: str) -> None:
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.write_text(text, encoding="utf-8")
    temporary.replace(path)


def run(path: Path, save: bool) -> Page:
    notebook = nbformat.read(path, as_version=4)
    began = time.monotonic()
    print(f"running {path}", file=sys.stderr)
    resources = {"metadata": {"path": path.parent}}
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True, resources=resources)
    with tempfile.TemporaryFile("w+") as log:  # GoNB logs every step that it takes.
        try:
            client.execute(stderr=log)
        except CellExecutionError as error:
            sys.exit(f"{path}: a cell failed\n{error}")
        except RuntimeError as error:
            log.seek(0)
            sys.exit(f"{log.read()}\n{path}: {error}")
    print(f"  {time.monotonic() - began:.0f} s", file=sys.stderr)
    if save:
        write_atomically(path, nbformat.writes(notebook) + "\n")
    title = notebook.cells[0].source.splitlines()[0].removeprefix("# ")
    return Page(path.with_suffix(".html").name, title, notebook.cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--save", action="store_true", help="also store the outputs in the notebooks")
    args = parser.parse_args()

    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.filters.update(markdown=markdown, go_code=go_code)
    environment.globals["code_style"] = HtmlFormatter().get_style_defs(".highlight")
    template = environment.get_template("page.html.j2")

    args.out.mkdir(parents=True, exist_ok=True)
    pages = []
    for path in args.notebooks:
        pages.append(run(path, args.save))
        write_atomically(args.out / pages[-1].file, template.render(page=pages[-1]))
    write_atomically(args.out / "index.html", template.render(pages=pages))
    print(args.out / "index.html")


if __name__ == "__main__":
    main()
