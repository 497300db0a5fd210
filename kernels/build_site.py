"""Run notebooks from scratch and export them as a site that needs no network."""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import nbformat
from exporter import CONFIG, CONTENTS, outline, page_file
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter
from nbformat import NotebookNode


@dataclass
class Page:
    source: Path
    file: str
    label: str


class BuildError(Exception):
    """A fault of a notebook, which needs no stack trace."""


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def page_of(path: Path) -> Page:
    """A chapter's label is its title, after the number that its file begins with."""
    headings = outline(read(path))
    title = headings[0].text if headings else path.stem
    number = re.match(r"0*([1-9]\d*)-", path.name)
    return Page(path, page_file(path.name), f"{number[1]}. {title}" if number else title)


def write_atomically(path: Path, text: str) -> None:
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.write_text(text, encoding="utf-8")
    temporary.replace(path)


def check_links(path: Path) -> None:
    text = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    for file, place in re.findall(r"\]\(([\w-]+\.ipynb)(?:#([^)]+))?\)", text):
        target = path.with_name(file)
        if not target.exists() or (place and unquote(place) not in [h.anchor for h in outline(read(target))]):
            raise BuildError(f"{path}: the link to {file}#{place} leads nowhere")


def execute(notebook: NotebookNode, path: Path) -> None:
    began = time.monotonic()
    print(f"running {path}", file=sys.stderr)
    resources = {"metadata": {"path": path.parent}}
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True, resources=resources)
    with tempfile.TemporaryFile("w+") as log:  # GoNB logs every step that it takes.
        try:
            client.execute(stderr=log)
        except CellExecutionError as error:
            raise BuildError(f"{path}: a cell failed\n{error}") from None
        except RuntimeError as error:
            log.seek(0)
            raise BuildError(f"{log.read()}\n{path}: {error}") from None
    print(f"{path} took {time.monotonic() - began:.0f} s", file=sys.stderr)


def shown_by(cell: NotebookNode) -> Counter[str]:
    """Counts what a cell shows, by kind. Numbers, notes and progress differ between machines, and do not count."""
    shown: Counter[str] = Counter()
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        shown["figures"] += "image/png" in data
        shown["tables"] += data.get("text/html", "").count("<table")
        shown["checks against the library"] += data.get("text/html", "").startswith("✓")
        shown["printed outputs"] |= output.get("name") == "stdout"
    return shown


def check_nothing_is_lost(stored: NotebookNode, fresh: NotebookNode, path: Path) -> None:
    for number, (before, after) in enumerate(zip(stored.cells, fresh.cells, strict=True), start=1):
        had, has = shown_by(before), shown_by(after)
        for kind in had - has:
            raise BuildError(
                f"{path}: cell {number} shows {has[kind]} {kind}, and its stored copy has {had[kind]}. "
                "If the cell is meant to show less, clear its output and save the notebook."
            )


def build(i: int, pages: list[Page], args: argparse.Namespace) -> None:
    page = pages[i]
    notebook = read(page.source)
    if not args.stored and any(cell.cell_type == "code" for cell in notebook.cells):
        stored = deepcopy(notebook)
        execute(notebook, page.source)
        check_nothing_is_lost(stored, notebook, page.source)
    if args.save:
        write_atomically(page.source, nbformat.writes(notebook) + "\n")
    book = {
        "pages": pages,
        "current": page,
        "previous": pages[i - 1] if i > 0 else None,
        "next": pages[i + 1] if i + 1 < len(pages) else None,
    }
    resources = {"book": book, "metadata": {"name": page.source.stem, "path": str(page.source.parent)}}
    html, _ = HTMLExporter(config=CONFIG).from_notebook_node(notebook, resources)
    write_atomically(args.out / page.file, html)


def build_all(args: argparse.Namespace) -> None:
    chosen = {path.resolve() for path in args.notebooks}
    sources = sorted({path for each in chosen for path in each.parent.glob("*.ipynb")})
    missing = chosen.difference(sources)
    if missing:
        raise BuildError(f"there is no notebook {missing.pop()}")
    for path in chosen:
        check_links(path)
    pages = [page_of(path) for path in sources]
    wanted = [i for i, page in enumerate(pages) if page.source in chosen or page.source.name == CONTENTS]
    args.out.mkdir(parents=True, exist_ok=True)
    # Linking a cell, and many a fit, keeps only one core busy.
    with ProcessPoolExecutor(2) as pool:
        builds = [pool.submit(build, i, pages, args) for i in wanted]
        failed = 0
        for done in as_completed(builds):
            try:
                done.result()
            except BuildError as error:
                print(error, file=sys.stderr)
                failed += 1
    if failed:
        raise BuildError(f"{failed} of {len(builds)} notebooks failed; see above")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--save", action="store_true", help="also store the outputs in the notebooks")
    parser.add_argument("--stored", action="store_true", help="run nothing, and export the stored outputs")
    args = parser.parse_args()
    try:
        build_all(args)
    except BuildError as error:
        sys.exit(str(error))
    print(args.out / "index.html")


if __name__ == "__main__":
    main()
