"""Registers Gistline's components when a packaged pipeline is imported.

This file is copied into each pipeline's wheel, beside a copy of Gistline's sources. A .pth file
normally puts that copy on the path, but Python does not read it after `pip install --target`.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

spec = find_spec("gistline")
# numba's cache outlives `pip uninstall`, and imports as an empty package with no origin.
if spec is None or spec.origin is None:
    copy = next(Path(__file__).parent.glob("*/plugin/gistline/__init__.py"))
    sys.path.append(str(copy.parents[1]))
    sys.modules.pop("gistline", None)
import_module("gistline.pipeline.factories")
