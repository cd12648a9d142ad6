"""Recipe 5: a BiLSTM over frozen word vectors, on Chinese hotel reviews."""

from pathlib import Path
from typing import Any, cast

import numpy as np

from gistline.data.options import ReadOptions
from gistline.data.outputs import OutputFolder
from gistline.fitting import fit
from gistline.models.bilstm.spec import BiLstmSpec
from gistline.models.neural.spec import CHECKPOINT_FILE
from gistline.recipes.figures import Figures
from gistline.recipes.inputs import read_and_split
from gistline.report import write_report
from gistline.report.figures import chart_style, new_chart, save_images
from gistline.runtime.spec import make_spec
from gistline.text.batch import Batch
from gistline.workflow.evaluate import evaluate_dataset, write_mistakes
from gistline.workflow.storage import check_destination, save_pipeline

BILSTM = {
    "model": {"width": 64, "top_width": 16, "pooling": "last"},
    "word2vec": {"max_words": 50_000, "only_words": True},
    "settings": {"batch_size": 128, "learn_rate": 0.001, "patience": 5, "held_out": 0.1},
    "epochs": 20,
}
_NEW_SENTENCES = {"床铺非常舒适": "positive", "酒店卫生条件非常不好": "negative"}


def run(data: Path, output: Path, reading: ReadOptions, extra: Path | None) -> None:
    """`extra` is a file of pretrained vectors. A run that was interrupted is resumed."""
    check_destination(output / "model", [data])
    train, test = read_and_split(data, reading, 0.1)
    figures = Figures(output, "4,000 Chinese hotel reviews")
    work_dir = output / "checkpoints"
    resume = (work_dir / CHECKPOINT_FILE).is_file()
    options = BILSTM | {"vectors": extra, "work_dir": work_dir, "resume": resume}
    spec = make_spec("bilstm", "zh", 0, components={"bilstm_textcat": options})
    nlp = fit(train, spec)
    save_pipeline(nlp, output / "model", [data])
    cast(BiLstmSpec, spec.classifier).discard_checkpoints()

    _show_lengths(nlp.classifier, train.texts, figures, output / "charts")
    figures.add("Epochs", len(nlp.record.learning_curve or ()))
    evaluation = evaluate_dataset(nlp, test)
    figures.add("Accuracy", evaluation.accuracy)
    new = nlp.predict(_NEW_SENTENCES.keys())
    for row, (sentence, known) in enumerate(_NEW_SENTENCES.items()):
        figures.add(sentence, f"{new.predicted[row]} ({new.confidence[row]:.2f})", known)
    figures.add("Reviews listed in misclassified.csv", len(evaluation.misclassified))
    write_mistakes(evaluation, output / "misclassified.csv")
    write_report(nlp, test, output / "report.html", charts=output / "charts")


def _show_lengths(model: Any, texts: list[str], figures: Figures, charts: Path) -> None:
    lengths = np.diff(model.lookup.read(Batch(texts)).offsets)
    figures.add("Length limit: the mean and two deviations", model.max_length)
    figures.add("Share of texts that fit", float(np.mean(lengths <= model.max_length)), 0.95)
    with chart_style():
        figure, axes = new_chart()
        axes.hist(lengths, bins=np.geomspace(1, lengths.max() + 1, 40).tolist())
        axes.axvline(model.max_length, color="black", linestyle="--", label="Length limit")
        axes.set(xscale="log", xlabel="Words in a text", ylabel="Texts")
        axes.legend()
        with OutputFolder(charts, "length chart").writing() as draft:
            save_images({"length_limit": figure}, draft)
