"""Gistline sorts texts into categories and finds their topics, as a spaCy pipeline.

spaCy imports this package whenever it starts, so each public name is loaded on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gistline.errors import GistlineError as GistlineError
    from gistline.ship.cluster.frames import predict_dask as predict_dask
    from gistline.ship.cluster.topics import train_topics_dask as train_topics_dask
    from gistline.ship.service.running import serve as serve
    from gistline.workflow.audit import audit as audit
    from gistline.workflow.compare import compare as compare
    from gistline.workflow.estimator import TextClassifier as TextClassifier
    from gistline.workflow.evaluate import evaluate as evaluate
    from gistline.workflow.explain import explain as explain
    from gistline.workflow.explain import strongest_terms as strongest_terms
    from gistline.workflow.predict import predict as predict
    from gistline.workflow.storage import load as load
    from gistline.workflow.storage import save_pipeline as save_pipeline
    from gistline.workflow.suggest import suggest as suggest
    from gistline.workflow.topics import describe_topics as describe_topics
    from gistline.workflow.train import train as train
    from gistline.workflow.tune import tune as tune
    from gistline.workflow.vectorize import vectorize as vectorize

__version__ = "0.2.0"

_MODULES = {
    "GistlineError": "errors",
    "TextClassifier": "workflow.estimator",
    "audit": "workflow.audit",
    "compare": "workflow.compare",
    "describe_topics": "workflow.topics",
    "evaluate": "workflow.evaluate",
    "explain": "workflow.explain",
    "load": "workflow.storage",
    "predict": "workflow.predict",
    "predict_dask": "ship.cluster.frames",
    "save_pipeline": "workflow.storage",
    "serve": "ship.service.running",
    "strongest_terms": "workflow.explain",
    "suggest": "workflow.suggest",
    "train": "workflow.train",
    "train_topics_dask": "ship.cluster.topics",
    "tune": "workflow.tune",
    "vectorize": "workflow.vectorize",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gistline' has no attribute {name!r}")
    return getattr(import_module(f"gistline.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
