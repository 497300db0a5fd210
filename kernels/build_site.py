"""Run notebooks from scratch and export them as a site that needs no network."""

import argparse
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from urllib.parse import unquote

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

CONTENTS = "00-contents.ipynb"


@dataclass
class Page:
    source: Path
    file: str
    title: str


class MathMLRenderer(IPythonRenderer):
    """Typesets mathematics now, where nbconvert would leave it to a script on a CDN."""

    def block_math(self, body: str) -> str:
        return f'<div class="math">{convert(spaced(body), display="block")}</div>'

    def inline_math(self, body: str) -> str:
        return convert(spaced(body))

    def heading(self, text: str, level: int, **_: object) -> str:
        return f'<h{level} id="{anchor(text)}">{text}</h{level}>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return mistune.HTMLRenderer.link(self, text, page_file(url), title)


def spaced(latex: str) -> str:
    """Adds the space that TeX sets after a function's name and around a tilde, and latex2mathml does not."""
    return re.sub(r"(\\(?:log|cos|sin))\b(?! *(?:[(_]|\\left))", r"\\,\1\\,", latex).replace(r"\sim ", r"\;\sim\;")


def anchor(heading: str) -> str:
    """The same as JupyterLab's, so that one link serves both."""
    return heading.replace(" ", "-")


def page_file(notebook: str) -> str:
    return notebook.replace(CONTENTS, "index.html").replace(".ipynb", ".html")


def markdown(source: str) -> str:
    return MarkdownWithMath(renderer=MathMLRenderer(escape=False, exclude_anchor_links=True)).render(source)


def go_code(source: str) -> str:
    return highlight(source, get_lexer_by_name("go"), HtmlFormatter())


def write_atomically(path: Path, text: str) -> None:
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.write_text(text, encoding="utf-8")
    temporary.replace(path)


def markdown_of(path: Path) -> str:
    cells = nbformat.read(path, as_version=4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def check_links(path: Path) -> None:
    for file, place in re.findall(r"\]\(([\w-]+\.ipynb)(?:#([^)]+))?\)", markdown_of(path)):
        target = path.with_name(file)
        headings = re.findall(r"^#+ (.+)", markdown_of(target), re.MULTILINE) if target.exists() else []
        if not headings or (place and unquote(place) not in map(anchor, headings)):
            sys.exit(f"{path}: the link to {file}#{place} leads nowhere")


def execute(notebook: NotebookNode, path: Path) -> None:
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
    print(f"{path} took {time.monotonic() - began:.0f} s", file=sys.stderr)


def build(i: int, pages: list[Page], args: argparse.Namespace) -> None:
    page = pages[i]
    notebook = nbformat.read(page.source, as_version=4)
    if not args.stored and any(cell.cell_type == "code" for cell in notebook.cells):
        execute(notebook, page.source)
    if args.save:
        write_atomically(page.source, nbformat.writes(notebook) + "\n")
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.filters.update(markdown=markdown, go_code=go_code)
    text = environment.get_template("page.html.j2").render(
        page=page, cells=notebook.cells, earlier=pages[:i][-1:], later=pages[i + 1 :][:1],
        code_style=HtmlFormatter().get_style_defs(".highlight"),
    )
    write_atomically(args.out / page.file, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--save", action="store_true", help="also store the outputs in the notebooks")
    parser.add_argument("--stored", action="store_true", help="run nothing, and export the stored outputs")
    args = parser.parse_args()

    chosen = {path.resolve() for path in args.notebooks}
    sources = sorted({path for each in chosen for path in each.parent.glob("*.ipynb")})
    if missing := chosen.difference(sources):
        sys.exit(f"there is no notebook {missing.pop()}")
    for path in chosen:
        check_links(path)
    pages = [Page(p, page_file(p.name), markdown_of(p).partition("\n")[0].removeprefix("# ")) for p in sources]
    wanted = [i for i, page in enumerate(pages) if page.source in chosen or page.source.name == CONTENTS]
    args.out.mkdir(parents=True, exist_ok=True)
    # Linking a cell, and many a fit, keeps only one core busy.
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(build, wanted, repeat(pages), repeat(args)))
    print(args.out / "index.html")


if __name__ == "__main__":
    main()
