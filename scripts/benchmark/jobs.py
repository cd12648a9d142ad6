"""Seconds for the jobs that no peer does in one call, by corpus size and kind of text."""

import tempfile
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import (
    GISTLINE,
    fresh_pipeline,
    labels_of,
    lang_of,
    load,
    run_sections,
    timed,
    timed_process,
)
from paths import Texts, resized
from service import requests_a_second

import gistline

CORPORA = ("banking77", "imdb", "hotels-zh")
_REQUESTS = 200


def jobs(size: int, data: Path) -> None:
    table: dict[str, list[str]] = defaultdict(list)
    for name in CORPORA:
        seen, unseen = (resized(own.texts, labels_of(own), size) for own in load(data, name))
        with tempfile.TemporaryDirectory() as folder:
            for job, figure in _figures(seen, unseen, lang_of(name), Path(folder)):
                table[job].append(f"{figure:.1f}" if figure < 10 else f"{figure:,.0f}")
    print(f"| {size:,} texts | {' | '.join(CORPORA)} |\n|---{'|--:' * len(CORPORA)}|")
    for job, cells in table.items():
        print(f"| {job} | {' | '.join(cells)} |")


def _figures(seen: Texts, unseen: Texts, lang: str, folder: Path) -> Iterator[tuple[str, float]]:
    def command(*arguments: object) -> float:
        return timed_process(*GISTLINE, *arguments).seconds

    labelled, new = seen.write(folder / "labelled.csv"), unseen.write(folder / "new.csv")
    ngrams, encoder, router = (folder / name for name in ("ngrams", "encoder", "router"))
    train = partial(command, "train", labelled, "--lang", lang, "-o")
    classes = ",".join(sorted(set(seen.labels)))
    train(ngrams)
    yield "`train --model encoder`", train(encoder, "--model", "encoder")
    yield "`predict` with it", command("predict", encoder, new, "-o", folder / "out.csv")
    nlp = fresh_pipeline(encoder)
    yield "The same in Python", timed(partial(gistline.predict, nlp, unseen.texts))[0]
    yield "The same by `nlp.pipe`", timed(partial(deque, nlp.pipe(unseen.texts), 0))[0]
    yield "`compare` with n-grams", command("compare", ngrams, encoder, new)
    yield "`train --classes`", train(router, "--label", "none", "--classes", classes)
    yield "`suggest`", command("suggest", router, new, "--label", "none", "-o", folder / "s.xlsx")
    options = ("--label", "none", "--topic-model", "clusters")
    yield "`train --topic-model clusters`", train(folder / "clusters", *options)
    yield "`topics` to a workbook", command("topics", ngrams, new, "-o", folder / "t.xlsx")
    for kind, model in (("n-grams", ngrams), ("the encoder", encoder)):
        serve = (*GISTLINE, "serve", model, "--port", 0)
        yield (
            f"`serve` {kind}, requests a second",
            requests_a_second(serve, unseen.texts[:_REQUESTS]),
        )


if __name__ == "__main__":
    run_sections(__doc__, {str(size): partial(jobs, size) for size in (200, 2_000)})
