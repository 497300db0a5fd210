"""Uses JupyterLab and the site as a reader would, in Chromium. Run it with `make test-browser`."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

CHECKOUT = Path(__file__).resolve().parent.parent
SCREENSHOTS = CHECKOUT / "build" / "screenshots"
PHONE, DESKTOP = 390, 1400  # Widths, in pixels.
PATIENCE = 180  # Seconds. The first cell compiles the library.
TABS = 6  # Tries at the first completion.

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        sys.exit("there is no chromium on PATH; install it, or name a browser in CHROMIUM")
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def jupyterlab(folder: Path) -> Iterator[str]:
    """Serves a folder on loopback, with none of the user's own settings, and gives the address of its files."""
    private, token = folder / ".jupyter", secrets.token_hex()
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
    environment = os.environ | dict.fromkeys(names, str(private)) | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", str(folder), "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    with (SCREENSHOTS / "jupyterlab.log").open("w") as log:
        server = subprocess.Popen([*command, "--port=0"], env=environment, stdout=log, stderr=log)
    try:
        record = private / f"jpserver-{server.pid}.json"
        deadline = time.monotonic() + PATIENCE
        while not (record.exists() and record.stat().st_size):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"JupyterLab did not start; see {log.name}")
            time.sleep(0.2)
        yield json.loads(record.read_text())["url"] + "lab/tree/{}?token=" + token
    finally:
        server.terminate()
        server.wait()


class PageChecks(unittest.TestCase):
    browser: Browser

    def setUp(self) -> None:
        self.browser = self.enterContext(chromium())
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def open_offline(self, path: Path, width: int) -> Page:
        """Opens a page with no network, and checks what every page must hold."""
        page = self.browser.new_page(viewport={"width": width, "height": 900}, offline=True)
        requests: list[str] = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.screenshot(path=SCREENSHOTS / f"{path.stem}-{width}.png")

        self.assertEqual([url for url in requests if not url.startswith("data:")], [path.as_uri()])
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width, "it runs off the screen")
        cut_off = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
        self.assertEqual(page.locator(".math").evaluate_all(cut_off), [], "equations are cut off")
        faulty = "all => all.filter(img => !img.naturalWidth || img.alt.length < 20).length"
        self.assertEqual(page.locator("img").evaluate_all(faulty), 0, "pictures are broken, or not described")
        prose = " ".join(page.locator("article p, article li, article td, .output").all_inner_texts())
        self.assertNotRegex(prose, r"\$|\\[a-z]{2,}|</?[a-z]+>", "raw TeX or literal tags")
        self.assertNotRegex(page.locator("article").inner_text(), r"dial tcp|no such host|goroutine \d")
        return page


class Site(PageChecks):
    def setUp(self) -> None:
        super().setUp()
        builder = [sys.executable, str(CHECKOUT / "kernels" / "build_site.py"), "--stored", "--out", str(self.folder)]
        subprocess.run([*builder, *map(str, (CHECKOUT / "notebooks").glob("*.ipynb"))], check=True, capture_output=True)

    def test_every_page_reads_offline_at_two_widths(self) -> None:
        paths = sorted(self.folder.glob("*.html"))
        for path in paths:
            for width in (PHONE, DESKTOP):
                with self.subTest(path.name, width=width), self.open_offline(path, width) as page:
                    if width == PHONE:
                        page.get_by_text("Contents", exact=True).click()
                    self.assertEqual(page.locator("nav > ul > li > a:visible").count(), len(paths))
                    self.assertEqual(page.locator("nav ul ul a:visible").count(), page.locator("article h2").count())
                    if path.name != "index.html":
                        self.check_a_figure_opens(page)

    def check_a_figure_opens(self, page: Page) -> None:
        figure = page.locator(".figure img").first
        closed = figure.evaluate("img => img.width")
        figure.click()
        self.assertTrue(figure.evaluate("img => img.width == img.naturalWidth"))
        page.mouse.click(5, 5)
        self.assertEqual(figure.evaluate("img => img.width"), closed)


class Lab(PageChecks):
    def setUp(self) -> None:
        super().setUp()
        notebook = nbformat.read(CHECKOUT / "notebooks" / "00-start-here.ipynb", as_version=4)
        notebook.cells = [new_code_cell(c.source) if c.cell_type == "code" else c for c in notebook.cells]
        notebook.cells[0].source += "\n\nThe variance is $\\sigma^2$."
        notebook.cells.append(new_code_cell(""))
        nbformat.write(notebook, self.folder / "mine.ipynb")
        address = self.enterContext(jupyterlab(self.folder))
        # The window is tall, since JupyterLab draws only the cells that are in view.
        self.page = self.browser.new_page(viewport={"width": DESKTOP, "height": 3600})
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.goto(address.format("mine.ipynb"))
        self.cells = self.page.locator(".jp-CodeCell")
        expect(self.page.locator(".jp-KernelName, .jp-Toolbar-kernelName").first).to_contain_text("Go (vv)")

    def menu(self, *labels: str) -> None:
        self.page.get_by_role("menuitem", name=labels[0], exact=True).click()
        for label in labels[1:]:
            self.page.locator(".lm-Menu-itemLabel").get_by_text(label, exact=True).click()

    def edit(self, cell: Locator, source: str) -> None:
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def run_cell(self, cell: Locator) -> Locator:
        """Starts a cell, and gives its output."""
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")
        expect(cell.locator(".jp-InputPrompt")).to_have_text("[*]:")
        return cell.locator(".jp-OutputArea")

    def wait_for(self, cell: Locator) -> None:
        expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\d"))

    def stop(self) -> None:
        self.page.locator("[data-command='notebook:interrupt-kernel']").click()

    def test_run_edit_interrupt_and_export(self) -> None:
        fit, ask, mine = self.cells.nth(1), self.cells.nth(2), self.cells.nth(3)

        self.menu("Run", "Run All Cells")
        expect(ask.locator(".jp-OutputArea")).to_contain_text("The chance that")
        expect(fit.locator("img")).to_have_attribute("width", "576")
        self.page.screenshot(path=SCREENSHOTS / "lab-run.png")

        self.check_completion(mine)

        self.edit(mine, '%%\nnb.Must(table.ReadFile("absent.csv"))')
        output = self.run_cell(mine)
        self.wait_for(mine)
        expect(output).to_contain_text("absent.csv")
        expect(output).not_to_contain_text("goroutine")

        self.check_stop(mine, ask)
        self.page.screenshot(path=SCREENSHOTS / "lab-stopped.png")

        self.edit(mine, "%%\nnb.ShowTable(report.Table{Header: []string{fmt.Sprint(6 * 7)}})")
        self.page.keyboard.press("ControlOrMeta+Home")
        self.page.keyboard.insert_text('import "github.com/vv/vv/vvlib/report"\n')
        expect(self.run_cell(mine)).to_have_text("42")
        self.check_export()

    def check_completion(self, mine: Locator) -> None:
        """The first Tab starts gopls. GoNB gives up on it after 8 s, so a busy machine may need more."""
        self.edit(mine, "%%\npredictive.")
        for _ in range(TABS):
            self.page.keyboard.press("Tab")
            with suppress(AssertionError):
                expect(self.page.locator(".jp-Completer")).to_contain_text("Interval", timeout=20_000)
                break
        self.assertTrue(self.page.locator(".jp-Completer").is_visible(), "Tab completes nothing")
        self.page.keyboard.press("Escape")

        # JupyterLab's own default of 1 s would drop a first answer that GoNB does give.
        settings = self.page.url.split("/lab/")[0] + "/lab/api/settings/@jupyterlab/completer-extension:manager"
        schema = self.page.request.get(settings).json()["schema"]
        self.assertGreater(schema["properties"]["providerTimeout"]["default"], 20_000)

    def check_stop(self, mine: Locator, ask: Locator) -> None:
        # Stop ends a fit, and the earlier model of that name is gone.
        endless = 'vvlib.Options{Targets: []string{"y"}, Steps: 100_000_000, Rate: 1e-6, Method: "normal"}'
        self.edit(mine, f'%%\nnb.Fit("first", data, {endless})')
        expect(self.run_cell(mine).locator("progress")).to_be_visible()
        self.stop()
        self.wait_for(mine)
        expect(self.run_cell(ask)).to_contain_text("did not finish")
        self.wait_for(ask)

        # Stop also ends a cell that is still compiling, or that is about to start.
        self.edit(mine, "%%\ntime.Sleep(time.Hour)")
        output = self.run_cell(mine)
        self.page.wait_for_timeout(500)
        self.stop()
        self.wait_for(mine)
        expect(output).to_contain_text("ERROR")

    def check_export(self) -> None:
        self.menu("File", "Save and Export Notebook As", "HTML")
        expect(self.page.locator(".jp-Dialog input")).to_be_checked()  # "Sanitize HTML output"
        with self.page.context.expect_event("download") as download:
            self.page.locator(".jp-Dialog .jp-mod-accept").click()
        exported = self.folder / "exported.html"
        download.value.save_as(exported)
        for width in (PHONE, DESKTOP):
            with self.open_offline(exported, width) as page:
                expect(page.locator("math")).to_have_count(1)
                expect(page.locator(".output th")).to_have_text("42")
                expect(page.locator(".figure img")).to_have_count(1)
