"""Time and peak memory of `gistline train` and `gistline predict` as the corpus grows.

    python scripts/benchmark/scale.py DATA [--size 25000 --size 250000] [--characters 1000000]

"× linear" is the time a review against that of the size before, so 1 is linear and the cost of
starting up counts for little.
"""

import json
import random
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer
from harness import GISTLINE, Process, labels_of, load, timed_process

SIZES = (25_000, 250_000, 1_000_000)
AWKWARD_TEXTS = {
    "no space": "a",
    "only <": "<",
    "only &": "&",
    "unclosed tags": "<a ",
    "Chinese": "我今天不高兴",
    "combining marks": "\u0301\u0316",
    "emoji": "👍",
    "prose": "A good film. ",
}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


class Recombiner:
    """Makes reviews from the sentences of real ones of one label."""

    def __init__(self, data: Path) -> None:
        self.sentences: dict[str, list[str]] = defaultdict(list)
        self.shapes: list[tuple[str, int]] = []
        for part in load(data, "imdb"):
            for text, label in zip(part.texts, labels_of(part), strict=True):
                sentences = _SENTENCE_END.split(text)
                self.sentences[label] += sentences
                self.shapes.append((label, len(sentences)))

    def write(self, path: Path, size: int) -> None:
        rng = random.Random(0)
        with path.open("w", encoding="utf-8") as lines:
            for label, length in rng.choices(self.shapes, k=size):
                drawn = rng.choices(self.sentences[label], k=length)
                # Every sentence ends in the second half of the next. Whole sentences would give
                # no new n-gram once all of them had been drawn.
                halves = [_halves(sentence) for sentence in drawn]
                spliced = (halves[at - 1][0] + halves[at][1] for at in range(length))
                print(json.dumps({"text": " ".join(spliced), "label": label}), file=lines)


def main(
    data: Path,
    size: Annotated[list[int] | None, typer.Option(help="How many reviews. May repeat.")] = None,
    characters: Annotated[int, typer.Option(help="Of the longest text; 0 skips it.")] = 10_000_000,
) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder, recombiner = Path(temporary), Recombiner(data)
        recombiner.write(folder / "reviews.jsonl", 500)
        _train_and_predict(folder)  # Fills numba's cache.
        _print_corpus_costs(folder, recombiner, sorted(size or SIZES))
        if characters:
            _print_long_text_costs(folder / "model", characters)


def _print_corpus_costs(folder: Path, recombiner: Recombiner, sizes: list[int]) -> None:
    print("| Reviews | Command | Seconds | × linear | Peak GB |\n|--:|---|--:|--:|--:|")
    before: dict[str, float] = {}
    for size in sizes:
        recombiner.write(folder / "reviews.jsonl", size)
        for command, (seconds, megabytes) in _train_and_predict(folder).items():
            ratio = f"{seconds / size / before[command]:.2f}" if command in before else ""
            print(
                f"| {size:,} | {command} | {seconds:.1f} | {ratio} | {megabytes / 1024:.2f} |",
                flush=True,
            )
            before[command] = seconds / size


def _print_long_text_costs(model: Path, characters: int) -> None:
    import spacy

    import gistline

    nlp, lengths = spacy.load(model), (characters // 10, characters)
    print(f"\n| Text | Seconds at {lengths[0]:,} | Seconds at {lengths[1]:,} | × linear |")
    print("|---|--:|--:|--:|")
    for name, unit in AWKWARD_TEXTS.items():
        gistline.predict(nlp, [unit * 10])
        seconds = []
        for length in lengths:
            text, start = unit * (length // len(unit)), time.perf_counter()
            gistline.predict(nlp, [text])
            seconds.append(time.perf_counter() - start)
        print(
            f"| {name} | {seconds[0]:.3f} | {seconds[1]:.3f} | {seconds[1] / seconds[0] / 10:.2f} |"
        )


def _train_and_predict(folder: Path) -> dict[str, Process]:
    reviews, model = folder / "reviews.jsonl", folder / "model"
    return {
        "train": _measure("train", reviews, "-o", model, "--lang", "en", "--test-share", "0"),
        "predict": _measure("predict", model, reviews, "-o", folder / "scored.csv"),
    }


def _measure(*arguments: str | Path) -> Process:
    return timed_process(*GISTLINE, *arguments)


def _halves(sentence: str) -> tuple[str, str]:
    middle = sentence.find(" ", len(sentence) // 2)
    return (sentence, "") if middle < 0 else (sentence[:middle], sentence[middle:])


if __name__ == "__main__":
    typer.run(main)
