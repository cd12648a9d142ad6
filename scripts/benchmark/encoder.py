"""The encoder model: its accuracy beside n-grams, and its speed beside its peers.

SetFit runs in the interpreter that SETFIT_PYTHON names, or else in this one.
"""

import json
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import (
    CORPORA,
    GISTLINE,
    compare,
    labels_of,
    lang_of,
    load,
    megabytes,
    run_sections,
    show,
    timed,
    timed_process,
)
from spacy.language import Language

import gistline
from gistline.data.dataset import Dataset
from gistline.models.encoder.fetching import E5, MINILM
from gistline.models.encoder.loading import load_encoder
from gistline.text.cleaning import clean

_SETFIT = Path(__file__).with_name("setfit_peer.py")
_SAMPLES, _FEW, _FEW_OF_EACH = 3, 200, 10
_FEW_SHOT_TEST_TEXTS = {"imdb": 1_500}
_ENCODED = {"sentences": 1_000, "imdb": 100}
_SCORED, _SCORED_BY_THE_PEER = 2_500, 250


def few_labels(data: Path) -> None:
    """The mean accuracy of three stratified samples: 200 texts, or ten a label for banking77."""
    show("corpus", "ngrams", "encoder")
    for name in ("sentences", "imdb", "hotels-zh", "banking77"):
        train, test = load(data, name)
        test = shuffled(test, _FEW_SHOT_TEST_TEXTS.get(name))
        samples = [few_rows(train, seed) for seed in range(_SAMPLES)]
        show(name, *np.mean([_scores(sample, test, name) for sample in samples], axis=0))


def all_labels(data: Path) -> None:
    """Accuracy, or micro-F1, from each whole training set, and the size of the saved encoder."""
    show("corpus", "ngrams", "encoder", "training, s", "MB")
    for name in CORPORA:
        (train, test), lang = load(data, name), lang_of(name)
        fit = partial(gistline.train, train.texts, labels_of(train), lang, 0)
        seconds, nlp = timed(partial(fit, model="encoder"))
        with TemporaryDirectory() as folder:
            gistline.save_pipeline(nlp, folder)
            size = megabytes(Path(folder))
        show(name, _score(fit(), test), _score(nlp, test), round(seconds), size)


def encoding(data: Path) -> None:
    """Raw texts to vectors, with the same weights, prefix and length limit on both sides."""
    for model in (E5, MINILM):
        for name, count in _ENCODED.items():
            texts = shuffled(load(data, name)[1], count + 8).texts
            # Gistline drops markup, so the peer is given none.
            _compare_encoding(model, name, [clean(text) for text in texts])


def training(data: Path) -> None:
    """`gistline train` on 200 sentences, beside a script that trains and saves SetFit."""
    with TemporaryDirectory() as scratch:
        rows = _write(few_rows(load(data, "sentences")[0], 0), Path(scratch, "rows.jsonl"))
        command = (*GISTLINE, "train", rows, "-o", Path(scratch, "model"), "--model", "encoder")
        timed_process(*command)  # Downloads the base models, and compiles the kernels.
        ours = timed_process(*command).seconds
        show("gistline", f"{ours:.1f} s", f"{megabytes(Path(scratch, 'model')):.1f} MB")
        python = os.environ.get("SETFIT_PYTHON", sys.executable)
        theirs = timed_process(python, _SETFIT, E5, rows, Path(scratch, "setfit")).seconds
    compare("training on 200 sentences", ours, "SetFit", theirs)


def scoring(data: Path) -> None:
    """`gistline predict` on IMDb reviews, beside sentence-transformers' `encode` alone.

    The peer's time is scaled up from a tenth of the reviews, and leaves out its start. The model
    is kept in the folder that IMDB_ENCODER names, if any, because it takes minutes to train.
    """
    from sentence_transformers import SentenceTransformer

    train, test = load(data, "imdb")
    test = shuffled(test, _SCORED)
    with TemporaryDirectory() as scratch:
        model = Path(os.environ.get("IMDB_ENCODER") or Path(scratch, "model"))
        if not model.exists():
            gistline.train(train.texts, labels_of(train), topics=0, model="encoder").to_disk(model)
        rows, output = _write(test, Path(scratch, "rows.jsonl")), Path(scratch, "out.jsonl")
        timed_process(*GISTLINE, "explain", model, "Ready.")  # Compiles the kernels.
        ours = timed_process(*GISTLINE, "predict", model, rows, "-o", output).seconds
        predicted = [json.loads(line) for line in output.read_bytes().splitlines()]
        accuracy = float(np.mean([row["predicted"] == row["label"] for row in predicted]))
        show("accuracy on these reviews; size", accuracy, f"{megabytes(model):.1f} MB")
    peer = SentenceTransformer(E5, device="cpu")
    peer.encode(train.texts[:2])
    seconds = timed(lambda: peer.encode(test.texts[:_SCORED_BY_THE_PEER], prompt="query: "))[0]
    theirs = seconds * _SCORED / _SCORED_BY_THE_PEER
    compare(f"scoring {_SCORED:,} reviews", ours, "sentence-transformers", theirs)


def few_rows(train: Dataset, seed: int) -> Dataset:
    """A stratified sample of 200 rows, or ten of each label where that is more."""
    generator, labels = np.random.default_rng(seed), np.array(labels_of(train))
    by_label = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    sizes = [max(round(_FEW * len(rows) / len(labels)), _FEW_OF_EACH) for rows in by_label]
    pairs = zip(by_label, sizes, strict=True)
    return train.take(np.concatenate([generator.permutation(rows)[:size] for rows, size in pairs]))


def shuffled(dataset: Dataset, count: int | None) -> Dataset:
    """The same random rows on every run."""
    return dataset.take(np.random.default_rng(0).permutation(len(dataset))[:count])


def _scores(train: Dataset, test: Dataset, name: str) -> list[float]:
    pipelines = (
        gistline.train(train.texts, labels_of(train), lang_of(name), topics=0, model=model)
        for model in ("ngrams", "encoder")
    )
    return [_score(nlp, test) for nlp in pipelines]


def _score(nlp: Language, test: Dataset) -> float:
    return 100 * gistline.evaluate(nlp, test.texts, labels_of(test)).micro_f1


def _compare_encoding(model: str, name: str, texts: list[str]) -> None:
    from sentence_transformers import SentenceTransformer

    encoder, peer = load_encoder(model), SentenceTransformer(model, device="cpu")
    prefix, room = encoder.pieces.conventions.prefix, encoder.pieces.room

    def encode(part: list[str]) -> np.ndarray:
        # The peer drops what its one window cannot hold, so here the same is dropped.
        sequences = [ids[:room] for ids in encoder.pieces.split(part)]
        return encoder.pool(sequences, [encoder.weights.depth])[:, 0]

    encode(texts[:8])
    peer.encode(texts[:8])
    jobs = (lambda: encode(texts[8:]), lambda: np.asarray(peer.encode(texts[8:], prompt=prefix)))
    turns = [[timed(job) for job in jobs] for _ in range(3)]
    ours, theirs = np.median([[seconds for seconds, _ in turn] for turn in turns], axis=0).tolist()
    (_, vectors), (_, expected) = turns[0]
    cosine = ((vectors * expected).sum(axis=1) / np.linalg.norm(vectors, axis=1)).mean()
    compare(f"{Path(model).name}, {name} (cosine {cosine:.3f})", ours, "the peer", theirs)


def _write(dataset: Dataset, path: Path) -> Path:
    pairs = zip(dataset.texts, labels_of(dataset), strict=True)
    path.write_text("".join(json.dumps({"text": t, "label": label}) + "\n" for t, label in pairs))
    return path


if __name__ == "__main__":
    speed = {"encoding": encoding, "training": training, "scoring": scoring}
    run_sections(__doc__, {"few-labels": few_labels, "all-labels": all_labels, **speed})
