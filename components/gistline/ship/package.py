"""Builds a pipeline's wheel, which carries Gistline's code and so needs no plugin installed."""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import metadata
from pathlib import Path

from packaging.version import InvalidVersion, Version
from spacy.cli.package import package as stage_package
from spacy.language import Language

from gistline.data.outputs import check_output, output_file
from gistline.errors import GistlineError
from gistline.pipeline.shipping import for_saving
from gistline.saving import FORMAT
from gistline.ship.requirements import requirements
from gistline.workflow.card import model_card
from gistline.workflow.storage import load_pipeline

_SOURCES = Path(__file__).parents[1]
_LOADER = Path(__file__).with_name("plugin_loader.py")


def build_wheel(
    model: str | Path, folder: Path, name: str | None = None, version: str | None = None
) -> Path:
    """Write the wheel into `folder`. The pipeline then loads by the name LANG_NAME."""
    nlp = load_pipeline(model)
    nlp.meta["name"] = _module_name(name or nlp.meta["name"], str(nlp.lang))
    nlp.meta["version"] = _normal_version(version or nlp.meta["version"])
    nlp.meta["requirements"] = requirements(nlp)
    check_output(folder / f"{nlp.lang}_{nlp.meta['name']}-{nlp.meta['version']}-py3-none-any.whl")
    with tempfile.TemporaryDirectory() as scratch:
        wheel = _build(_stage(nlp, Path(scratch)))
        with output_file(folder / wheel.name) as draft:
            shutil.copyfile(wheel, draft)
    return folder / wheel.name


def _module_name(name: str, lang: str) -> str:
    """spaCy puts the language in front itself."""
    module = re.sub(r"[-_. ]+", "_", name.lower()).strip("_").removeprefix(f"{lang}_")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", module):
        raise GistlineError(
            f'"{name}" cannot name a package. Give a --name of plain letters, digits and '
            "underscores that starts with a letter."
        )
    return module


def _normal_version(version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion:
        raise GistlineError(f'"{version}" is not a version. Give one such as 1.2.0.') from None


def _stage(nlp: Language, scratch: Path) -> Path:
    """The pipeline is saved afresh, so that no stray file in its folder is shipped."""
    saved, staged = scratch / "pipeline", scratch / "staged"
    for_saving(nlp).to_disk(saved)
    (saved / "README.md").write_text(model_card(nlp), encoding="utf-8")
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(_SOURCES, saved / "plugin" / "gistline", ignore=caches)
    staged.mkdir()
    stage_package(saved, staged, code_paths=[_LOADER], create_sdist=False)
    source = next(staged.iterdir())
    python = metadata("gistline")["Requires-Python"]
    settings = f"[options]\npython_requires = {python}\n\n[build]\nbuild_lib = lib\n"
    (source / "setup.cfg").write_text(settings, encoding="utf-8")
    _add_path_file(source / "lib", f"{nlp.lang}_{nlp.meta['name']}", nlp.meta["version"])
    return source


def _add_path_file(folder: Path, package: str, version: str) -> None:
    """A .pth file puts the wheel's Gistline on Python's path, after any that is installed.

    Python reads these files in the order of their names, so the newest format comes first.
    """
    folder.mkdir()
    path_file = folder / f"gistline-{999 - FORMAT}-{package}.pth"
    path_file.write_text(f"{package}/{package}-{version}/plugin\n", encoding="utf-8")


def _build(source: Path) -> Path:
    # Without isolation the build uses the installed setuptools, and needs no network.
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    done = subprocess.run(command, cwd=source, capture_output=True, errors="replace", check=False)
    if done.returncode:
        cause = " ".join((done.stdout + done.stderr).split())[-400:]
        raise GistlineError(f"The wheel could not be built: {cause}")
    return next((source / "dist").glob("*.whl"))
