"""Tests of the site builder and the exporter that need no browser. Run them with `make test-kernels`."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from build_site import BuildError, check_links, check_nothing_is_lost
from exporter import CONFIG
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

KERNELS = Path(__file__).resolve().parent
CHAPTERS = sorted((KERNELS.parent / "notebooks").glob("*.ipynb"))


def display(mime_type: str, content: str) -> NotebookNode:
    return new_output("display_data", data={mime_type: content})


def showing(*outputs: NotebookNode) -> NotebookNode:
    return new_notebook(cells=[new_code_cell("", outputs=list(outputs))])


def export(notebook: NotebookNode, sanitize: bool = False) -> BeautifulSoup:
    html, _ = HTMLExporter(config=CONFIG, sanitize_html=sanitize).from_notebook_node(notebook)
    return BeautifulSoup(html, "html.parser")


def article(path: Path) -> str:
    return str(BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article)


class LostOutputs(unittest.TestCase):
    def test_a_cell_that_shows_less_fails_the_build(self) -> None:
        outputs = [
            display("image/png", "AAAA"),
            display("text/html", "<table></table>"),
            display("text/html", "✓ agrees"),
            new_output("stream", name="stdout", text="1\n"),
        ]
        for lost in outputs:
            kept = [output for output in outputs if output is not lost]
            with self.subTest(lost), self.assertRaisesRegex(BuildError, "cell 1 shows 0"):
                check_nothing_is_lost(showing(*outputs), showing(*kept), Path("a.ipynb"))

    def test_other_numbers_notes_and_progress_do_not(self) -> None:
        stored = showing(
            new_output("stream", name="stdout", text="1\n"),
            new_output("stream", name="stderr", text="a note\n"),
            display("text/html", "<progress></progress>"),
            new_output("stream", name="stdout", text="2\n"),
        )
        fresh = showing(new_output("stream", name="stdout", text="3\n4\n"), display("image/png", "AAAA"))
        check_nothing_is_lost(stored, fresh, Path("a.ipynb"))


class Export(unittest.TestCase):
    def test_a_link_to_a_missing_section_fails_the_build(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "a.ipynb")
            nbformat.write(new_notebook(cells=[new_markdown_cell("## Here\n[link](a.ipynb#There)")]), path)
            with self.assertRaisesRegex(BuildError, "There leads nowhere"):
                check_links(path)

    def test_printed_text_and_errors_stay_text(self) -> None:
        text = "<script>alert(1)</script>"
        error = new_output("error", ename="", evalue="", traceback=[text])
        page = export(showing(new_output("stream", name="stdout", text=text), display("text/plain", text), error))
        self.assertEqual([tag.get_text() for tag in page.select("article pre")], [text] * 3)

    def test_sanitizing_removes_scripts_and_keeps_tables(self) -> None:
        notebook = showing(display("text/html", '<table onclick="f()"><tr><td>1</td></tr></table><script>f()</script>'))
        self.assertEqual(len(export(notebook).select("script, [onclick]")), 2)
        page = export(notebook, sanitize=True)
        self.assertEqual(page.select("script, [onclick]"), [])
        self.assertEqual([cell.get_text() for cell in page.select("td")], ["1"])

    def test_sanitizing_takes_nothing_from_the_book(self) -> None:
        for path in CHAPTERS:
            notebook = nbformat.read(path, as_version=4)
            plain, sanitized = (export(notebook, sanitize).select("article *") for sanitize in (False, True))
            with self.subTest(path.name):
                self.assertEqual([(t.name, set(t.attrs)) for t in plain], [(t.name, set(t.attrs)) for t in sanitized])

    def test_nbconvert_writes_the_page_of_the_site(self) -> None:
        chapter = KERNELS.parent / "notebooks" / "02-variational-variance.ipynb"
        with tempfile.TemporaryDirectory() as folder:
            site, alone = Path(folder, "site"), Path(folder, "alone")
            for command in (
                [str(KERNELS / "build_site.py"), "--stored", "--out", str(site)],
                ["-m", "nbconvert", "--to", "html", "--output-dir", str(alone)],
            ):
                subprocess.run([sys.executable, *command, str(chapter)], check=True, capture_output=True)
            name = chapter.with_suffix(".html").name
            self.assertIn("<math", article(site / name))
            self.assertEqual(article(alone / name), article(site / name))
