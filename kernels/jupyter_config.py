"""Read by JupyterLab and by `jupyter nbconvert`, through a link in .venv, so that their HTML is the site's."""

import sys
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))
get_config().merge(import_module("exporter").CONFIG)  # type: ignore[name-defined]  # noqa: F821
