"""Training and scoring beside fastText, by interface, corpus size and kind of text.

Each cell is Gistline's seconds, and in brackets fastText's time over that.
"""

import csv
import random
import sys
import tempfile
from collections import defaultdict, deque
from functools import partial
from pathlib import Path
from typing import Any

from harness import labels_of, lang_of, load, run_sections, show, timed, timed_process
from peers import predict_fasttext, train_fasttext

import gistline

CORPORA = ("imdb", "banking77", "cooking", "hotels-zh")
_COLUMNS = ("train, fixed", "train, tuned", "predict", "nlp.pipe", "CLI train", "CLI predict")
_WIDTHS = (26, 16)
_MOST_DOCS = 10_000
_PEER_SCRIPT = """
import fasttext, pandas, sys
action, table, model, lang, folder = sys.argv[1:]
sys.path.insert(0, folder)
from peers import predict_fasttext, train_fasttext
rows = pandas.read_csv(table, keep_default_na=False, dtype=str)
if action == "train":
    labels = [cell.split("|") for cell in rows["label"]]
    train_fasttext(rows["text"].tolist(), labels, lang).save_model(model)
else:
    rows["predicted"] = predict_fasttext(fasttext.load_model(model), rows["text"].tolist(), lang)
    rows.to_csv(model + ".csv", index=False)
"""


def resized(texts: list[str], labels: list[Any], size: int) -> tuple[list[str], list[Any]]:
    """Past the corpus's own size, each new text joins halves of two with the same label."""
    rng, alike = random.Random(0), defaultdict(list)
    for text, label in zip(texts, labels, strict=True):
        alike[str(label)].append(text)
    rows = rng.sample(list(zip(texts, labels, strict=True)), min(size, len(texts)))
    for first, label in rng.choices(rows, k=size - len(rows)):
        second = rng.choice(alike[str(label)])
        rows.append(
            (first[: rng.randint(0, len(first))] + second[rng.randint(0, len(second)) :], label)
        )
    return [text for text, _ in rows], [label for _, label in rows]


def paths(size: int, data: Path) -> None:
    show(f"{size:,} texts", *_COLUMNS, widths=_WIDTHS)
    for name in CORPORA:
        (train, test), lang = load(data, name), lang_of(name)
        gistline.predict(
            gistline.train(*resized(train.texts, labels_of(train), 300)), test.texts[:9]
        )
        texts, labels = resized(train.texts, labels_of(train), size)
        unseen, _ = resized(test.texts, labels_of(test), size)
        peer_fit, peer = timed(partial(train_fasttext, texts, labels, lang))
        peer_score, _ = timed(partial(predict_fasttext, peer, unseen, lang))
        fixed, _ = timed(partial(gistline.train, texts, labels, lang, 0, tune=False))
        tuned, nlp = timed(partial(gistline.train, texts, labels, lang, 0))
        score, _ = timed(partial(gistline.predict, nlp, unseen))
        cells = [_cell(fixed, peer_fit), _cell(tuned, peer_fit), _cell(score, peer_score)]
        if size <= _MOST_DOCS:
            piped, _ = timed(partial(deque, nlp.pipe(unseen), 0))
            cells += [_cell(piped, peer_score), *_commands(texts, labels, lang)]
        show(f"{name}, {len(nlp.pipe_labels['ngram_textcat'])} labels", *cells, widths=_WIDTHS)


def _commands(texts: list[str], labels: list[Any], lang: str) -> list[str]:
    """Whole processes. Gistline's also holds rows out, tunes, scores, refits and finds topics."""
    with tempfile.TemporaryDirectory() as name:
        table, model, output = (Path(name, own) for own in ("data.csv", "model", "out.csv"))
        cells = ("|".join(label) if isinstance(label, list) else label for label in labels)
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, cells, strict=True)])
        results = []
        for action, *rest in (
            ("train", table, "-o", model),
            ("predict", model, table, "-o", output),
        ):
            ours = timed_process(sys.executable, "-m", "gistline", action, *rest)
            peer = (action, table, Path(name, "peer.bin"), lang, Path(__file__).parent)
            theirs = timed_process(sys.executable, "-c", _PEER_SCRIPT, *peer)
            results.append(_cell(ours.seconds, theirs.seconds))
        return results


def _cell(ours: float, theirs: float) -> str:
    return f"{ours:.3g} ({theirs / ours:.2g}×)"


if __name__ == "__main__":
    run_sections(__doc__, {str(size): partial(paths, size) for size in (200, 10_000, 250_000)})
