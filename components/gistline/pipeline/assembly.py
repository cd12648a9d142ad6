"""Builds the spaCy pipeline of a spec or of a fitted model. Every config comes from here."""

from collections.abc import Sequence

import spacy
from spacy.language import Language

import gistline.pipeline.factories  # noqa: F401  (this registers the factories, installed or not)
from gistline.models.spec import ComponentSpec
from gistline.pipeline.model import PipelineModel
from gistline.pipeline.shipping import forget_local_paths
from gistline.pipeline.stopword_filter import StopwordFilter
from gistline.pipeline.textcat import under_spacys_names
from gistline.pipeline.trainable import Trainable
from gistline.runtime.loading import TOKENIZER
from gistline.runtime.model import Model
from gistline.text.language import language_stop_words


def assemble(lang: str, parts: Sequence[ComponentSpec]) -> Language:
    """An untrained pipeline of Gistline's tokenizer and a component for each of `parts`."""
    language_stop_words(lang)  # Refuses an unknown language in plain words.
    batch_size = max((part.batch_size for part in parts), default=ComponentSpec.batch_size)
    settings = {
        "tokenizer": {"@tokenizers": TOKENIZER, "whole_words": True},
        "batch_size": batch_size,
    }
    nlp = spacy.blank(lang, config={"nlp": settings})
    for part in parts:
        nlp.add_pipe(f"gistline_{part.component}", part.component, config=part.to_config())
    return nlp


def to_pipeline(model: Model) -> Language:
    """The pipeline whose components hold the parts of `model`."""
    if isinstance(model, PipelineModel):
        return model.nlp
    nlp = assemble(model.lang, model.spec.parts)
    for _, component in nlp.components:
        if isinstance(component, StopwordFilter):
            component.normalization = model.normalization
        elif isinstance(component, Trainable):
            component.adopt(getattr(model, component.part))
    if model.record.held_out:
        nlp.meta["performance"] = under_spacys_names(model.record.held_out)
    nlp.meta.update(model.meta | model.record.to_meta())
    forget_local_paths(nlp)
    return nlp
