"""Builds a pipeline's wheel, which carries Gistline's code and so needs no plugin installed."""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version
from spacy.cli.package import package as stage_package
from spacy.language import Language
from thinc.api import Model

from gistline.data.outputs import check_output, output_file
from gistline.errors import GistlineError
from gistline.models.encoder.spec import PretrainedSpec
from gistline.pipeline.shipping import for_saving
from gistline.pipeline.textcat import Textcat
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.workflow.card import model_card
from gistline.workflow.storage import load_pipeline

_SOURCES = Path(__file__).parents[1]
_LOADER = Path(__file__).with_name("plugin_loader.py")
# Naming the plugin under an extra stops spaCy from requiring it, which would send pip to look
# for that name on the public index.
_NOT_THE_PLUGIN = 'gistline; extra == "plugin"'
_FOR_ENCODERS = ("huggingface-hub", "ml-dtypes", "onnx", "onnxruntime", "pyyaml", "tokenizers")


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


def requirements(nlp: Language) -> list[str]:
    """Gistline's own, with the neural extra's if the pipeline runs torch, and any it lists."""
    textcats = [pipe for _, pipe in nlp.components if isinstance(pipe, Textcat)]
    runs_torch = any(pipe.spec.extra == "neural" or pipe.fitted.runs_torch for pipe in textcats)
    taggers = [pipe for _, pipe in nlp.components if isinstance(pipe, TopicTagger)]
    clusters = [tagger.fitted.clusters for tagger in taggers if tagger.fitted.clusters]
    runs_torch |= any(not e.weights.scales for c in clusters for e, _ in c.features.sources)
    has_encoder = clusters or any(isinstance(pipe.spec, PretrainedSpec) for pipe in textcats)
    extra = "neural" if runs_torch or _wraps_torch(nlp) else ""
    unused = () if has_encoder else _FOR_ENCODERS
    needed = []
    for requirement in map(Requirement, requires("gistline") or ()):
        applies = requirement.marker is None or requirement.marker.evaluate({"extra": extra})
        if applies and requirement.name not in ("gistline", *unused):
            requirement.marker = None
            needed.append(str(requirement))
    return list(dict.fromkeys([*needed, _NOT_THE_PLUGIN, *nlp.meta.get("requirements", ())]))


def _wraps_torch(nlp: Language) -> bool:
    """Whether a component's thinc model has a shim, which is how thinc runs torch."""
    models = (getattr(component, "model", None) for _, component in nlp.components)
    return any(node.shims for model in models if isinstance(model, Model) for node in model.walk())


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
    return next(staged.iterdir())


def _build(source: Path) -> Path:
    # Without isolation the build uses the installed setuptools, and needs no network.
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    done = subprocess.run(command, cwd=source, capture_output=True, errors="replace", check=False)
    if done.returncode:
        cause = " ".join((done.stdout + done.stderr).split())[-400:]
        raise GistlineError(f"The wheel could not be built: {cause}")
    return next((source / "dist").glob("*.whl"))
