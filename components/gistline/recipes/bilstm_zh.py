"""Recipe 5: a BiLSTM over frozen word vectors, on Chinese hotel reviews."""

from pathlib import Path

import numpy as np

from gistline.data.options import ReadOptions
from gistline.data.outputs import OutputFolder
from gistline.data.write import write_table
from gistline.pipeline.dense.bilstm import BiLstmModel, BiLstmTextcat
from gistline.pipeline.dense.runs import CHECKPOINT_FILE, discard_checkpoints
from gistline.pipeline.summary import summary_of
from gistline.recipes.figures import Figures
from gistline.recipes.inputs import read_and_split
from gistline.report import write_report
from gistline.report.figures import chart_style, new_chart, save_images
from gistline.text.batch import Batch
from gistline.workflow.evaluate import Mistake, evaluate_dataset
from gistline.workflow.neural import train_neural
from gistline.workflow.parts import need
from gistline.workflow.predict import predict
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
    nlp = train_neural(
        train,
        "bilstm",
        lang="zh",
        topics=0,
        vectors=extra,
        resume=(work_dir / CHECKPOINT_FILE).is_file(),
        work_dir=work_dir,
        components={"bilstm_textcat": BILSTM},
    )
    save_pipeline(nlp, output / "model", [data])
    discard_checkpoints(work_dir)

    _show_lengths(need(nlp, BiLstmTextcat).fitted, train.texts, figures, output / "charts")
    figures.add("Epochs", len(summary_of(nlp)["learning_curve"]))
    evaluation = evaluate_dataset(nlp, test)
    figures.add("Accuracy", evaluation.accuracy)
    new = predict(nlp, _NEW_SENTENCES.keys())
    for row, (sentence, known) in enumerate(_NEW_SENTENCES.items()):
        figures.add(sentence, f"{new.predicted[row]} ({new.confidence[row]:.2f})", known)
    figures.add("Reviews listed in misclassified.csv", len(evaluation.misclassified))
    _list_mistakes(evaluation.misclassified, output / "misclassified.csv")
    write_report(nlp, test, output / "report.html", charts=output / "charts")


def _show_lengths(model: BiLstmModel, texts: list[str], figures: Figures, charts: Path) -> None:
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


def _list_mistakes(mistakes: list[Mistake], path: Path) -> None:
    with write_table(path, ["row", "text", "label", "predicted", "confidence"]) as write:
        write(
            [
                [row, text, ", ".join(labels), ", ".join(predicted), round(confidence, 3)]
                for row, text, labels, predicted, confidence in mistakes
            ]
        )
