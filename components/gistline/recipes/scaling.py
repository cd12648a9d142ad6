"""Recipe 3: whether scaling the features matters, once logistic regression is tuned."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.data.split import balance, split
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.models.ngrams.grid import GridRow
from gistline.recipes.figures import Figures
from gistline.recipes.inputs import checked
from gistline.report import write_report
from gistline.runtime.spec import make_spec
from gistline.text.language import detect_language
from gistline.workflow.evaluate import evaluate_dataset
from gistline.workflow.tune import best_row, save_grid, tune_dataset

logger = logging.getLogger("gistline")

_COUNTS = {"tokens": "sklearn", "learner": "logistic", "min_docs": 1}
# Each with its known accuracy at C = 1, and after tuning.
_FEATURES: dict[str, tuple[dict[str, Any], float, float]] = {
    "counts": (_COUNTS, 0.776, 0.784),
    "unit columns": (_COUNTS | {"scale_columns": True}, 0.764, 0.780),
    "tf-idf": (_COUNTS | {"idf": "smooth"}, 0.743, 0.788),
}
_PATH = {"C": [1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10, 100]}
_CATEGORIES = ("Nightlife", "Restaurants")


def run(data: Path, output: Path, reading: ReadOptions, extra: Path | None) -> None:
    """`extra` is Yelp's file of businesses. Without it, `data` is any labelled corpus."""
    dataset = _join_yelp(data, extra, reading) if extra else read_dataset(data, reading)
    dataset = checked(dataset, data).labelled()
    train, test = split(dataset if dataset.multilabel else balance(dataset, 0), 0.3, 0)
    figures = Figures(output, "the full Yelp data set")
    figures.add("Texts to train on / to test on", f"{len(train):,} / {len(test):,}")
    lang = detect_language(train.texts)
    table: list[GridRow] = []
    for name, (settings, *known) in _FEATURES.items():
        rows = tune_dataset(train, _PATH, fixed=settings, plain=True, lang=lang)
        table += [row._replace(options={"features": name} | row.options) for row in rows]
        tuned = best_row(rows).settings.C
        for stage, c, accuracy in zip(("untuned", "tuned"), (1, tuned), known, strict=True):
            components = {"ngram_textcat": {"settings": [settings | {"C": c}], "calibrate": False}}
            nlp = fit(train, make_spec(lang=lang, topics=0, components=components))
            score = evaluate_dataset(nlp, test).micro_f1
            figures.add(f"{name}, {stage} (C = {c:g}): accuracy", score, accuracy)
    save_grid(table, grid := output / "grid.csv")
    write_report(nlp, test, output / "report.html", tuning=grid, charts=output / "charts")


def _join_yelp(reviews: Path, businesses: Path, reading: ReadOptions) -> Dataset:
    """Each review is labelled Nightlife, or else Restaurants, by its business's categories."""
    places = read_dataset(
        businesses, ReadOptions(text=("business_id",), ignore_labels=True, keep=("categories",))
    )
    label_of = {
        place: next(((name,) for name in _CATEGORIES if name in str(categories)), None)
        for place, categories in zip(places.texts, places.columns["categories"], strict=True)
    }
    dataset = read_dataset(reviews, replace(reading, ignore_labels=True, keep=("business_id",)))
    joined = replace(dataset, labels=list(map(label_of.get, dataset.columns["business_id"])))
    joined = joined.labelled()
    if not len(joined):
        raise GistlineError(f"No review in {reviews} is of a restaurant or bar in {businesses}.")
    logger.info("%d of %d reviews are of a restaurant or of nightlife", len(joined), len(dataset))
    return joined
