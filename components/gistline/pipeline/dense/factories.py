"""The factories of the dense classifiers, which spaCy finds through entry points.

Like `factories`, this module is imported by every `Language()`, so its imports are put off.
A component can be made without its extra; training or loading it is what needs one.
"""

from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import registry

_classifier = partial(
    Language.factory,
    assigns=["doc.cats"],
    default_score_weights={"cats_score": 1.0, "cats_macro_f": 0.0, "cats_f_per_type": None},
)
_RUN: dict[str, Any] = {
    "epochs": None,
    "settings": {},
    "work_dir": None,
    "resume": False,
    "seed": 0,
}
_BILSTM = {
    "@architectures": "gistline.BiLSTM.v1",
    "width": 64,
    "top_width": None,
    "pooling": "max",
    "dropout": 0.3,
}


@_classifier("gistline_vector_textcat", default_config={"vectors": None, "word2vec": {}, "seed": 0})
def make_vector_textcat(
    nlp: Language, name: str, vectors: str | None, word2vec: dict[str, Any], seed: int
) -> Any:
    from gistline.models.vectors.settings import VectorSettings
    from gistline.pipeline.dense.vectors import VectorTextcat

    return VectorTextcat(nlp, name, vectors, VectorSettings.parse(word2vec), seed)


@_classifier(
    "gistline_bilstm_textcat",
    default_config={"model": _BILSTM, "vectors": None, "word2vec": {}} | _RUN,
)
def make_bilstm_textcat(
    nlp: Language,
    name: str,
    model: Any,
    vectors: str | None,
    word2vec: dict[str, Any],
    epochs: int | None,
    settings: dict[str, Any],
    work_dir: str | None,
    resume: bool,
    seed: int,
) -> Any:
    from gistline.models.neural.settings import BiLstmSettings
    from gistline.models.vectors.settings import VectorSettings
    from gistline.pipeline.dense.bilstm import BiLstmTextcat
    from gistline.pipeline.dense.runs import Run

    schedule = BiLstmSettings.parse({"epochs": epochs} | settings)
    run = Run(work_dir, resume, seed)
    return BiLstmTextcat(nlp, name, model, vectors, VectorSettings.parse(word2vec), schedule, run)


@_classifier(
    "gistline_encoder_textcat", default_config={"base_model": None, "settings": {}, "seed": 0}
)
def make_encoder_textcat(
    nlp: Language, name: str, base_model: str | None, settings: dict[str, Any], seed: int
) -> Any:
    from gistline.models.neural.settings import EncoderSettings
    from gistline.pipeline.dense.transformers import EncoderTextcat

    return EncoderTextcat(nlp, name, base_model, EncoderSettings.parse(settings), seed)


@_classifier("gistline_transformer_textcat", default_config={"base_model": None} | _RUN)
def make_transformer_textcat(
    nlp: Language,
    name: str,
    base_model: str | None,
    epochs: int | None,
    settings: dict[str, Any],
    work_dir: str | None,
    resume: bool,
    seed: int,
) -> Any:
    from gistline.models.neural.settings import TransformerSettings
    from gistline.pipeline.dense.runs import Run
    from gistline.pipeline.dense.transformers import TransformerTextcat

    schedule = TransformerSettings.parse({"epochs": epochs} | settings)
    return TransformerTextcat(nlp, name, base_model, schedule, Run(work_dir, resume, seed))


@registry.architectures("gistline.BiLSTM.v1")
def make_bilstm(width: int, top_width: int | None, pooling: str, dropout: float) -> Any:
    """A builder of the network, whose sizes wait for the vectors and the labels."""
    from gistline.models.neural.settings import BiLstmShape

    values = {"width": width, "top_width": top_width, "pooling": pooling, "dropout": dropout}
    return partial(_build_bilstm, shape=BiLstmShape.parse(values))


def _build_bilstm(table: Any, outputs: int, shape: Any) -> Any:
    from gistline.models.bilstm.network import BiLstm

    return BiLstm(table, outputs, shape)
