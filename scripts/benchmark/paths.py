"""Each job through each interface, by corpus size and kind of text, beside the fastest peer.

A cell is Gistline's seconds, and in brackets the peer's time over that.
"""

import csv
import random
import sys
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from harness import (
    CONFIGS,
    FASTTEXT_SCRIPT,
    GISTLINE,
    SPACY,
    labels_of,
    lang_of,
    load,
    newly_loaded,
    run_sections,
    timed,
    timed_process,
)
from peers import predict_fasttext, train_fasttext, train_tomotopy

import gistline
from gistline.classify.metrics import measure

CORPORA = ("imdb", "banking77", "cooking", "hotels-zh")
_WHEEL_SCRIPT = """
import pandas, spacy, sys
folder, name, table, output = sys.argv[1:]
sys.path.append(folder)
nlp = spacy.util.load_model_from_package(name)
import gistline
rows = pandas.read_csv(table, keep_default_na=False, dtype=str)
rows["predicted"] = gistline.predict(nlp, rows["text"]).predicted
rows.to_csv(output, index=False)
"""

Cells = Iterator[tuple[str, str]]


class Texts(NamedTuple):
    texts: list[str]
    labels: list[Any]

    def write(self, table: Path) -> Path:
        cells = ("|".join(label) if isinstance(label, list) else label for label in self.labels)
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(self.texts, cells, strict=True)])
        return table

    def score(self, predicted: list[Any]) -> float:
        gold, chosen = (
            [[answer] if isinstance(answer, str) else answer or [] for answer in side]
            for side in (self.labels, predicted)
        )
        return 100 * measure(gold, chosen)["micro_f1"]


def resized(texts: list[str], labels: list[Any], size: int) -> Texts:
    """Past the corpus's own size, each new text joins parts of two with the same label."""
    rng, alike = random.Random(0), defaultdict(list)
    for text, label in zip(texts, labels, strict=True):
        alike[str(label)].append(text)
    rows = rng.sample(list(zip(texts, labels, strict=True)), min(size, len(texts)))
    for first, label in rng.choices(rows, k=size - len(rows)):
        second = rng.choice(alike[str(label)])
        rows.append(
            (first[: rng.randint(0, len(first))] + second[rng.randint(0, len(second)) :], label)
        )
    return Texts([text for text, _ in rows], [label for _, label in rows])


def paths(size: int, data: Path) -> None:
    table: dict[str, list[str]] = defaultdict(list)
    for name in CORPORA:
        sides, lang = [(own.texts, labels_of(own)) for own in load(data, name)], lang_of(name)
        few = resized(*sides[0], 300)
        gistline.predict(gistline.train(*few, lang), few.texts)  # Loads the kernels.
        seen, unseen = (resized(*side, size) for side in sides)
        with tempfile.TemporaryDirectory() as folder:
            for jobs in (_in_python, _as_processes):
                for job, cell in jobs(seen, unseen, lang, Path(folder)):
                    table[job].append(cell)
                    print(name, job, cell, file=sys.stderr)
    print(f"| {size:,} texts | {' | '.join(CORPORA)} |\n|---{'|--:' * len(CORPORA)}|")
    for job, cells in table.items():
        print(f"| {job} | {' | '.join(cells)} |")


def first_run(data: Path) -> None:
    """Seconds for 200 reviews while the kernels compile, and afterwards."""
    train = load(data, "imdb")[0]
    with tempfile.TemporaryDirectory() as name:
        table = resized(train.texts, labels_of(train), 200).write(Path(name, "data.csv"))
        model, output = Path(name, "model"), Path(name, "out.csv")
        for job in (("train", table, "-o", model), ("predict", model, table, "-o", output)):
            command = ("env", f"NUMBA_CACHE_DIR={name}/{job[0]}", *GISTLINE, *job)
            first, later = (timed_process(*command).seconds for _ in range(2))
            print(f"gistline {job[0]}: {first:.1f} s the first time, then {later:.1f} s")


def _in_python(seen: Texts, unseen: Texts, lang: str, folder: Path) -> Cells:
    repeats = 3 if len(seen.texts) <= 10_000 else 1
    peer_fit, peer = timed(partial(train_fasttext, *seen, lang), repeats)
    fixed, _ = timed(partial(gistline.train, *seen, lang, 0, tune=False), repeats)
    yield "`train(tune=False)`", _cell(fixed, peer_fit)
    tuned, nlp = timed(partial(gistline.train, *seen, lang, 0), repeats)
    yield "`train`, self-tuning", _cell(tuned, peer_fit)
    gistline.save_pipeline(nlp, folder / "model")
    peer_score, guesses = timed(partial(predict_fasttext, peer, unseen.texts, lang), repeats)
    score = newly_loaded(folder / "model", lambda own: gistline.predict(own, unseen.texts), repeats)
    yield "`predict`", _cell(score, peer_score)
    piped = newly_loaded(folder / "model", lambda own: deque(own.pipe(unseen.texts), 0), 1)
    yield "`nlp.pipe`", _cell(piped, peer_score)
    ours = unseen.score(gistline.predict(nlp, unseen.texts).predicted)
    yield "Micro-F1 (fastText's)", f"{ours:.1f} ({unseen.score(guesses):.1f})"
    topics, _ = timed(partial(gistline.train, seen.texts, None, lang, 10), repeats)
    yield "`train`, 10 topics", _cell(topics, timed(partial(train_tomotopy, seen.texts, lang))[0])


def _as_processes(seen: Texts, unseen: Texts, lang: str, folder: Path) -> Cells:
    def seconds(*command: object) -> float:
        return timed_process(*command).seconds

    train, test = seen.write(folder / "train.csv"), unseen.write(folder / "test.csv")
    dev = resized(*unseen, min(len(unseen.texts) // 5, 2_000)).write(folder / "dev.csv")
    model, full, output = folder / "model", folder / "full", folder / "out.csv"
    peer = seconds(*FASTTEXT_SCRIPT, "train", train, folder / "peer.bin", lang)
    training = (*GISTLINE, "train", train, "--lang", lang)
    alone = seconds(*training, "-o", model, "--topics", 0, "--test-share", 0)
    yield "`gistline train`, the classifier alone", _cell(alone, peer)
    yield "`gistline train`, with a test and topics", _cell(seconds(*training, "-o", full), peer)
    spacy_train = (*SPACY, "train", CONFIGS / "classifier.cfg", "-o", folder / "training")
    options = ("--paths.train", train, "--paths.dev", dev, "--nlp.lang", lang)
    yield "`spacy train`", _cell(seconds(*spacy_train, *options), peer)

    peer = seconds(
        *FASTTEXT_SCRIPT, "predict", test, folder / "peer.bin", lang, folder / "peer.csv"
    )
    yield (
        "`gistline predict`",
        _cell(seconds(*GISTLINE, "predict", model, test, "-o", output), peer),
    )
    packaging = seconds(*GISTLINE, "package", model, "-o", folder / "packages", "--name", "timed")
    install = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target")
    seconds(*install, folder / "site", next(folder.glob("packages/**/*.whl")))
    script = (sys.executable, "-c", _WHEEL_SCRIPT, folder / "site", f"{lang}_timed")
    yield "A script with the wheel", _cell(seconds(*script, test, folder / "script.csv"), peer)

    yield "`gistline package`", _cell(packaging)
    for command, *arguments in (
        ("inspect", test),
        ("evaluate", full, test),
        ("explain", full, unseen.texts[0]),
        ("report", full, test, "-o", folder / "report.html"),
        ("audit", train, "--lang", lang, "-o", folder / "audit.csv"),
    ):
        yield f"`gistline {command}`", _cell(seconds(*GISTLINE, command, *arguments))


def _cell(ours: float, theirs: float | None = None) -> str:
    seconds = f"{ours:.2g}" if ours < 10 else f"{ours:.0f}"
    return seconds if theirs is None else f"{seconds} ({theirs / ours:.2g}×)"


if __name__ == "__main__":
    sizes = {str(size): partial(paths, size) for size in (200, 10_000, 250_000)}
    run_sections(__doc__, {"first-run": first_run, **sizes})
