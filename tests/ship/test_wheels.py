"""Pipeline wheels that different releases built, side by side in one process."""

import json
import subprocess
import sys
import zipfile

import pytest

from gistline import saving
from gistline.ship.package import build_wheel

# The installed plugin is hidden, as in an environment that has only the wheels.
LOAD_BOTH = """
import importlib, json, pathlib, sys
import spacy

sys.path[:] = [sys.argv[1], *(p for p in sys.path if not pathlib.Path(p, "gistline").is_dir())]
results = []
for name in sys.argv[2:]:
    try:
        results.append(importlib.import_module(name).load()("The pizza was great.").cats)
    except ValueError as error:
        results.append(str(error))
print(json.dumps([sys.modules["gistline"].__file__, *results]))
"""


@pytest.fixture(scope="module")
def site(saved, tmp_path_factory):
    """Holds en_old of this release, and en_new as a release with the next format would build it."""
    folder, current = tmp_path_factory.mktemp("site"), saving.FORMAT
    for name, format in [("old", current), ("new", current + 1)]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(saving, "FORMAT", format)
            with zipfile.ZipFile(build_wheel(saved, folder / "wheels", name)) as wheel:
                wheel.extractall(folder)
        (source,) = (folder / f"en_{name}").rglob("gistline/saving.py")
        code = source.read_text("utf-8").replace(f"FORMAT = {current}", f"FORMAT = {format}")
        source.write_text(code, "utf-8")
    return folder


def load(site, *names):
    line = [sys.executable, "-c", LOAD_BOTH, site, *names]
    finished = subprocess.run(line, capture_output=True, text=True, timeout=300, cwd=site)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def test_a_newer_wheel_serves_an_older_one(nlp, site):
    plugin, new, old = load(site, "en_new", "en_old")
    assert "en_new" in plugin
    assert new == old == pytest.approx(nlp("The pizza was great.").cats)


def test_after_an_older_wheel_a_newer_one_says_how_to_get_the_newer_plugin(site):
    plugin, old, new = load(site, "en_old", "en_new")
    assert "en_old" in plugin
    assert old["pos"] > 0.5
    assert "Install a newer Gistline" in new
