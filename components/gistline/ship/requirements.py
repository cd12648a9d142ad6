"""The libraries that a saved pipeline runs, which are all that its wheel requires."""

from collections.abc import Iterator
from importlib.metadata import requires
from typing import Any

from packaging.requirements import Requirement
from spacy.language import Language
from thinc.api import Model

from gistline.models.encoder.spec import PretrainedSpec
from gistline.pipeline.lemma_normalizer import LemmaNormalizer
from gistline.pipeline.textcat import Textcat
from gistline.pipeline.topic_tagger import TopicTagger

# The last three cut Chinese, Japanese and Thai, which a text of any language may quote.
_ALWAYS = (
    "confection", "joblib", "markupsafe", "numba", "numpy", "pydantic", "simplemma", "spacy",
    "icu4py", "opencc", "rjieba",
)  # fmt: skip
_FOR_ENCODERS = ("onnx", "onnxruntime", "scipy", "tokenizers")
_FOR_TORCH = ("safetensors", "scipy", "torch")
_FOR_TORCH_ENCODERS = (*_FOR_TORCH, "spacy-transformers", "transformers")
# Naming the plugin under an extra stops spaCy from requiring it, which would send pip to look
# for that name on the public index.
_NOT_THE_PLUGIN = 'gistline; extra == "plugin"'


def requirements(nlp: Language) -> list[str]:
    """What the components run, in the versions that Gistline asks for, and any that `nlp` lists."""
    names = {*_ALWAYS, *(name for _, pipe in nlp.components for name in _libraries(pipe))}
    declared = map(Requirement, requires("gistline") or ())
    needed = [f"{entry.name}{entry.specifier}" for entry in declared if entry.name in names]
    return list(dict.fromkeys([*needed, _NOT_THE_PLUGIN, *nlp.meta.get("requirements", ())]))


def _libraries(component: Any) -> Iterator[str]:
    if isinstance(component, LemmaNormalizer) and component.mode in ("stem", "porter"):
        yield "nltk"
    if isinstance(component, Textcat):
        yield from ["scipy"] * bool(component.word_vectors)
        yield from _FOR_TORCH * component.spec.needs_torch
        if isinstance(component.spec, PretrainedSpec):
            yield from _FOR_ENCODERS + _FOR_TORCH_ENCODERS * component.fitted.runs_torch
    if isinstance(component, TopicTagger) and (clusters := component.fitted.clusters):
        runs_torch = any(not encoder.weights.scales for encoder, _ in clusters.features.sources)
        yield from _FOR_ENCODERS + _FOR_TORCH_ENCODERS * runs_torch
    # A shim is how thinc runs torch, in a component that is not Gistline's.
    model = getattr(component, "model", None)
    if isinstance(model, Model) and any(node.shims for node in model.walk()):
        yield from _FOR_TORCH_ENCODERS
