"""Recipe 4: word2vec on labelled and unlabelled text, and classifying by the mean vector."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.models.vectors.sources import open_vectors
from gistline.models.vectors.table import WordVectors
from gistline.recipes.figures import Figures, Value
from gistline.recipes.inputs import read_and_split
from gistline.report import write_report
from gistline.runtime.spec import make_spec
from gistline.workflow.evaluate import evaluate_dataset
from gistline.workflow.storage import check_destination, save_pipeline

WORD2VEC = {
    "method": "cbow",
    "dimensions": 300,
    "window": 10,
    "min_count": 40,
    "drop_stop_words": True,
    "only_words": True,
}
_TEXTS_FOR_MIN_COUNT = 20_000  # With fewer, few words are seen 40 times.
_KAGGLE_LABELLED, _KAGGLE_UNLABELLED = "labeledTrainData.tsv*", "unlabeledTrainData.tsv*"


def run(data: Path, output: Path, reading: ReadOptions, extra: Path | None) -> None:
    """`data` is any corpus, or the folder of Kaggle's files. `extra` is pretrained vectors."""
    labelled = next(data.glob(_KAGGLE_LABELLED), data)
    unlabelled = sorted(data.glob(_KAGGLE_UNLABELLED))[:1]
    check_destination(output / "model", [labelled, *unlabelled])
    train, test = read_and_split(labelled, reading, 0.2)
    if unlabelled:
        more = read_dataset(unlabelled, replace(reading, ignore_labels=True))
        train = train.with_unlabelled(more.texts)
    figures = Figures(output, "IMDb's 25,000 labelled and 50,000 unlabelled reviews")
    settings = WORD2VEC if len(train) >= _TEXTS_FOR_MIN_COUNT else WORD2VEC | {"min_count": None}
    components = {"vector_textcat": {"word2vec": settings}}
    nlp = fit(train, make_spec("vectors", topics=0, components=components, vectors=extra))
    save_pipeline(nlp, output / "model", [labelled, *unlabelled])
    _ask_questions(open_vectors(output / "model"), figures)

    evaluation = evaluate_dataset(nlp, test)
    figures.add("Mean vector and logistic regression: accuracy", evaluation.accuracy, 0.874)
    for label, counts in evaluation.confusion.items():
        row = ", ".join(f"{count:,} as {predicted}" for predicted, count in counts.items())
        figures.add(f"Confusion matrix, {label}", row)
    write_report(nlp, test, output / "report.html", charts=output / "charts")


def _ask_questions(vectors: WordVectors, figures: Figures) -> None:
    def names(ranking: list[tuple[str, float]]) -> str:
        return ", ".join(word for word, _ in ranking[:5])

    people = ["man", "woman", "child", "kitchen"]
    questions: list[tuple[str, Callable[[], Value], str | None]] = [
        ("Neighbours of awful", lambda: names(vectors.neighbours(["awful"])), None),
        ("Similarity of man and woman", lambda: vectors.similarity("man", "woman"), None),
        ("man : king :: woman : ?", lambda: names(vectors.analogy("man", "king", "woman")), None),
        (f"Odd one out of {' '.join(people)}", lambda: vectors.odd_one_out(people), "kitchen"),
    ]
    figures.add("Words with a vector", len(vectors.words))
    for name, answer, known in questions:
        try:
            figures.add(name, answer(), known)
        except GistlineError:
            figures.add(name, "a word has no vector", known)
