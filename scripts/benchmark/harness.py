"""What the benchmarks share: their arguments, the corpora, clocks and printing."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import spacy
from spacy.language import Language

import gistline
from gistline.data.dataset import Dataset
from gistline.data.read import read_splits
from gistline.text.lemmas import lemmatizer

CORPORA = ("imdb", "polarity", "sentences", "banking77", "reuters", "cooking", "hotels-zh")
CONFIGS = Path(__file__).parents[2] / "configs"
GISTLINE, SPACY = (sys.executable, "-m", "gistline"), (sys.executable, "-m", "spacy")
FASTTEXT_SCRIPT = (sys.executable, Path(__file__).with_name("peers.py"))

_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""

Result = TypeVar("Result")


def run_sections(description: str | None, sections: Mapping[str, Callable[[Path], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the corpora, as docs/benchmarks.md lays them out")
    parser.add_argument("sections", nargs="*", help=f"some of: {', '.join(sections)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - sections.keys():
        parser.error(f"no section {', '.join(unknown)}")
    for name in arguments.sections or sections:
        print(f"\n## {name}", flush=True)
        sections[name](arguments.data)


@cache
def load(data: Path, name: str) -> tuple[Dataset, Dataset]:
    """The labelled training and test texts of a corpus."""
    if (data / name).is_dir():
        train, test = (read_splits(data / name / f"{part}.jsonl.gz") for part in ("train", "test"))
        return train[0].labelled(), test[1] or test[0]
    archive = next(data.glob("aclImdb*"), None) if name == "imdb" else None
    if archive is None:
        raise SystemExit(f"{data} has no corpus {name}. See docs/benchmarks.md.")
    both = read_splits(archive)
    return both[0].labelled(), both[1] or both[0]


def labels_of(dataset: Dataset) -> list[Any]:
    """As a user would pass them: a string a text, or a list for multi-label data."""
    return [
        list(row) if dataset.multilabel else row[0] for row in dataset.labels if row is not None
    ]


def lang_of(name: str) -> str:
    return "zh" if name.endswith("-zh") else "en"


def timed(job: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median seconds of `job`, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def newly_loaded(model: Path, job: Callable[[Language], Any], repeats: int) -> float:
    """The median seconds of `job`, each time on a pipeline whose caches know no word of it."""
    return statistics.median(timed(partial(job, fresh_pipeline(model)))[0] for _ in range(repeats))


def fresh_pipeline(model: Path) -> Language:
    lemmatizer.cache_clear()
    nlp = spacy.load(model)
    nlp("Ready.")  # These two build what a pipeline builds on first use.
    gistline.predict(nlp, ["Ready."])
    return nlp


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


class Process(NamedTuple):
    seconds: float
    peak_megabytes: float


def timed_process(*command: object) -> Process:
    # A small launcher stands between, or Linux would count this process's memory as the child's.
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    finished = subprocess.run(launch, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return Process(*map(float, finished.stdout.split()))


def show(*cells: object, widths: Sequence[int] = (44, 14)) -> None:
    first, *rest = (f"{cell:,.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(first.ljust(widths[0]), *(cell.rjust(widths[1]) for cell in rest), flush=True)


def compare(work: str, ours: float, peer: str, theirs: float) -> None:
    show(work, f"{ours:.3f} s", peer, f"{theirs:.3f} s", f"{theirs / ours:.2f}×")
