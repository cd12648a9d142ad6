import json
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from commands import ROOT

import gistline
from gistline.errors import GistlineError
from gistline.ship.package import build_wheel

TEXT = "The pizza was not good."
LOAD = f"""
import importlib.util, json, sys
sys.path[:0] = sys.argv[1:]
assert getattr(importlib.util.find_spec("gistline"), "origin", None) is None
import spacy
doc = spacy.load("en_reviews")({TEXT!r})
print(json.dumps([doc.cats, doc._.topic, sys.modules["gistline"].__file__]))
"""
IMPORT_FIRST = f"""
import json, site, sys
sys.path += sys.argv[2:]
site.addsitedir(sys.argv[1])
import gistline
predicted = gistline.load("en_reviews").predict([{TEXT!r}]).predicted
print(json.dumps([predicted, gistline.__file__, "spacy" in sys.modules]))
"""


@pytest.fixture(scope="module")
def model(nlp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    nlp.to_disk(folder)
    (folder / "private.csv").write_text("not for shipping")
    return folder


@pytest.fixture(scope="module")
def wheel(model, tmp_path_factory):
    return build_wheel(model, tmp_path_factory.mktemp("wheels"), "reviews")


def test_the_wheel_requires_the_libraries_but_neither_the_plugin_nor_torch(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(next(name for name in names if name.endswith("METADATA"))).decode()
    required = [line.split()[1] for line in metadata.splitlines() if "Requires-Dist" in line]
    assert any(name.startswith("numba") for name in required)
    assert [name for name in required if name.startswith(("gistline", "torch"))] == ["gistline;"]
    assert not [name for name in required if name.startswith(("pyarrow", "scikit", "nltk", "pip"))]
    assert "Requires-Python: <3.14,>=3.11" in metadata
    assert not [name for name in names if name.startswith("gistline/")]
    assert not [name for name in names if "private" in name or "__pycache__" in name]


def test_the_wheel_loads_by_name_where_gistline_is_not_installed(nlp, wheel, tmp_path):
    site, libraries = tmp_path / "site", tmp_path / "libraries"
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--target", site, wheel], check=True)
    libraries.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "gistline" not in entry.name:
            (libraries / entry.name).symlink_to(entry)
    (site / "gistline" / "__pycache__").mkdir(parents=True)  # What an uninstall leaves behind.
    command = [sys.executable, "-I", "-S", "-c", LOAD, site, libraries]
    cats, topic, origin = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert cats == pytest.approx(nlp(TEXT).cats, abs=1e-6)
    assert topic == nlp(TEXT)._.topic
    assert Path(origin).is_relative_to(site / "en_reviews")


@pytest.mark.parametrize("is_installed", [False, True])
def test_gistline_imports_from_the_wheel_unless_it_is_installed(nlp, wheel, tmp_path, is_installed):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    # With -S, the libraries' own .pth files are not read, and the editable install stays hidden.
    paths = [sysconfig.get_path("purelib"), *[ROOT / "components"] * is_installed]
    command = [sys.executable, "-I", "-S", "-c", IMPORT_FIRST, tmp_path, *paths]
    predicted, origin, has_spacy = json.loads(subprocess.check_output(command))
    assert (predicted, has_spacy) == (gistline.predict(nlp, [TEXT]).predicted, False)
    assert Path(origin).is_relative_to(ROOT if is_installed else tmp_path / "en_reviews")


@pytest.mark.parametrize(("name", "version"), [("../up", "1"), ("评论", "1"), ("fine", "soon")])
def test_an_impossible_name_or_version_is_refused(model, tmp_path, name, version):
    with pytest.raises(GistlineError, match="Give"):
        build_wheel(model, tmp_path, name, version)


def test_an_editable_install_loads_by_name(nlp, tmp_path, monkeypatch):
    """Its record lies in site-packages, and its files somewhere else."""
    facts = tmp_path / "site" / "en_edited-1.0.dist-info"
    package = tmp_path / "source" / "en_edited"
    facts.mkdir(parents=True)
    (facts / "METADATA").write_text("Metadata-Version: 2.1\nName: en_edited\nVersion: 1.0\n")
    gistline.save_pipeline(nlp, package / "en_edited-1.0")
    (package / "__init__.py").touch()
    for folder in (facts.parent, package.parent):
        monkeypatch.syspath_prepend(folder)
    assert gistline.load("en_edited").labels == ["neg", "pos"]
