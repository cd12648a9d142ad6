"""The dense models: a table to choose by, and CPU inference beside stock spacy-transformers."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import spacy
from harness import load, megabytes, run_sections, show, timed
from spacy.language import Language

import gistline
from gistline.data.dataset import Dataset
from gistline.fitting import fit
from gistline.pipeline.assembly import to_pipeline
from gistline.runtime.spec import make_spec
from gistline.workflow.evaluate import evaluate_dataset
from gistline.workflow.storage import save_pipeline

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_REVIEWS = 256


def inference(data: Path) -> None:
    """IMDb reviews a second, from one base model. Stock runs its transformer and no head."""
    train, test = load(data, "imdb")
    few = train.take(range(0, len(train), len(train) // 40))
    texts = [test.texts[row] for row in np.random.default_rng(0).permutation(len(test))[:_REVIEWS]]
    trained = to_pipeline(fit(few, make_spec("transformer", "en", 0, base_model=ENCODER, epochs=1)))
    stock = spacy.blank("en")
    stock.add_pipe("transformer", config={"model": {"name": ENCODER}})
    stock.initialize()
    theirs, ours = (_texts_a_second(nlp, texts, few.texts[:8]) for nlp in (stock, trained))
    show("stock spacy-transformers", f"{theirs:.1f} /s")
    show("gistline", f"{ours:.1f} /s", f"{ours / theirs:.1f}×")


def models(data: Path) -> None:
    """Each model on the sentences corpus, with MiniLM as the fine-tuned transformer.

    The BiLSTM is given the vectors of the row above it, so their time is not in its own.
    """
    train, test = load(data, "sentences")
    show("model", "accuracy", "training", "texts a second", "size")
    with TemporaryDirectory() as folder:
        options: dict[str, dict[str, Any]] = {
            "ngrams": {},
            "vectors": {},
            "bilstm": {"vectors": Path(folder, "vectors")},
            "encoder": {},
            "transformer": {"base_model": ENCODER},
        }
        for model, own in options.items():
            _show_model(model, own, train, test, Path(folder, model))


def recurrent(data: Path) -> None:
    """Accuracy of the mean vector, and of the BiLSTM on the same vectors."""
    for name in ("hotels-zh", "imdb"):
        train, test = load(data, name)
        with TemporaryDirectory() as folder:
            options: dict[str, dict[str, Any]] = {
                "vectors": {},
                "bilstm": {"vectors": Path(folder, "vectors")},
            }
            for model, own in options.items():
                print(name, end=" ")
                _show_model(model, own, train, test, Path(folder, model))


def _show_model(
    model: str, options: dict[str, Any], train: Dataset, test: Dataset, folder: Path
) -> None:
    seconds, nlp = timed(lambda: fit(train, make_spec(model, topics=0, **options)))
    gistline.predict(nlp, train.texts[:64])
    predicting, _ = timed(lambda: gistline.predict(nlp, test.texts))
    save_pipeline(nlp, folder)
    accuracy = evaluate_dataset(nlp, test).accuracy
    speed = len(test) / predicting
    show(model, accuracy, f"{seconds:.0f} s", f"{speed:,.0f}", f"{megabytes(folder):.1f} MB")


def _texts_a_second(nlp: Language, texts: list[str], warm_up: list[str]) -> float:
    list(nlp.pipe(warm_up))
    return len(texts) / timed(lambda: sum(1 for _ in nlp.pipe(texts)))[0]


if __name__ == "__main__":
    sections = {"inference": inference, "models": models, "bilstm": recurrent}
    run_sections(__doc__, sections)
