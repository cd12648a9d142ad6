"""What the report says, and the files that it writes."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import spacy
from matplotlib import font_manager
from planted import reviews
from sklearn.calibration import calibration_curve
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score

import gistline
from gistline.data.dataset import Dataset
from gistline.data.outputs import output_file
from gistline.data.write import write_dataset
from gistline.report import write_report
from gistline.report.contents import gather
from gistline.report.figures import chart_style, new_chart, save_images
from gistline.report.findings import findings
from gistline.report.scores import Estimate, measure_scores
from gistline.report.terms import extreme_terms
from gistline.report.tuning import read_tuning
from gistline.workflow.storage import as_model

TUNING = """features,C,fold_1,fold_2,mean,std
counts,10,0.7,0.8,0.75,0.05
counts,2,0.6,0.6,0.6,0
tf-idf,10,0.9,0.8,0.85,0.05
"""


def noisy(count):
    """Every fifth label is wrong."""
    texts, labels = reviews(count, seed=1)
    labels[::5] = [{"neg": "pos", "pos": "neg"}[label] for label in labels[::5]]
    return Dataset.from_values(texts, labels)


def sections(path):
    return re.findall(r'<section id="(\w+)"', path.read_text(encoding="utf-8"))


def test_it_leads_with_a_warning_only_on_the_training_texts(nlp, tmp_path):
    seen = write_report(nlp, Dataset.from_values(*reviews(400)), tmp_path / "r.html")
    unseen = write_report(nlp, noisy(200), tmp_path / "r.html")
    assert seen[0].tone == "warning" and "trained on these texts" in seen[0].headline
    assert unseen[0].headline == "The model is right on 80.0% of 200 texts."


def test_a_model_no_better_than_the_baseline_is_called_so(nlp, tmp_path):
    texts, _ = reviews(40, seed=1)
    dataset = Dataset.from_values(texts, ["pos"] * 30 + ["neg"] * 10)
    verdict = write_report(nlp, dataset, tmp_path / "r.html")[0]
    assert verdict.tone == "warning" and "75.0%. It is no better than guessing" in verdict.detail


def test_sections_that_do_not_apply_are_left_out(nlp, tmp_path):
    texts, path = reviews(60)[0], tmp_path / "r.html"
    write_report(gistline.train(texts, lang="en", topics=2), Dataset.from_values(texts), path)
    assert sections(path) == ["findings", "terms", "topics", "data"]
    write_report(nlp, Dataset.from_values([""], ["pos"], any_values=True), path)
    assert "training" not in sections(path) and "scores" in sections(path)


def test_a_classifier_without_ngrams_gets_scores_and_plain_mistakes(tmp_path):
    nlp, path = spacy.blank("en"), tmp_path / "r.html"
    textcat = nlp.add_pipe("textcat")
    for label in ("neg", "pos"):
        textcat.add_label(label)
    nlp.initialize()
    write_report(nlp, noisy(20), path)
    assert sections(path) == ["findings", "scores", "confidence", "mistakes", "data"]
    assert "<mark" not in path.read_text(encoding="utf-8")


def test_a_label_that_the_model_misses_is_named(nlp, tmp_path):
    texts, labels = reviews(100, seed=1)
    labels[:24:2] = ["odd"] * 12
    weakness = write_report(nlp, Dataset.from_values(texts, labels), tmp_path / "r.html")[1]
    assert weakness.headline == "It is weakest on “odd”."
    assert "0% of the 12 texts" in weakness.detail and "mistaken for “neg”" in weakness.detail


def test_texts_that_were_trained_on_give_no_cut_off_of_their_own(nlp, tmp_path):
    write_report(nlp, Dataset.from_values(*reviews(400)), tmp_path / "seen.html")
    write_report(nlp, noisy(200), tmp_path / "new.html")
    seen, new = ((tmp_path / name).read_text("utf-8") for name in ("seen.html", "new.html"))
    for part in ("Where to draw the line", "Accuracy against texts kept", "Labels right"):
        assert part in new and part not in seen
    assert "These figures are from training" in seen


def test_the_precision_table_is_what_predict_would_give():
    def half_vague(count, seed):
        texts, labels = reviews(count, seed)
        vague = (text.partition("We saw")[2].partition(".")[0] for text in texts[: count // 2])
        return [*vague, *texts[count // 2 :]], labels

    nlp = gistline.train(*half_vague(600, 0), "en", 0, False)
    dataset = Dataset.from_values(*half_vague(200, 1))
    rows = gather(as_model(nlp), dataset, None).precisions
    for asked, _, kept, right in rows[:2]:
        predicted = np.array(gistline.predict(nlp, dataset.texts, precision=asked).predicted)
        is_kept = predicted.astype(bool)
        assert kept == is_kept.mean()
        assert right.value == (predicted == np.ravel(dataset.labels))[is_kept].mean()
    assert rows[0].kept > rows[1].kept and rows[-1].kept is None
    with pytest.raises(gistline.GistlineError, match="cannot be reached"):
        gistline.predict(nlp, dataset.texts, precision=rows[-1].asked)


def test_a_bad_band_of_confidence_is_not_hidden_by_many_certain_answers(nlp):
    contents = gather(as_model(nlp), Dataset.from_values(*reviews(200, seed=1)), None)
    assert any("at face value" in finding.headline for finding in findings(contents))
    bands = [(0.55, Estimate.of(35, 130)), *contents.scores.calibration]
    contents = replace(contents, scores=replace(contents.scores, calibration=bands))
    (verdict,) = (finding for finding in findings(contents) if finding.section == "confidence")
    assert verdict.tone == "warning" and "55% sure are right 27% of the time" in verdict.detail


def test_its_size_does_not_grow_with_the_corpus(nlp, tmp_path):
    large = noisy(5000)
    large.texts[0] *= 2000
    write_report(nlp, noisy(500), tmp_path / "small.html")
    write_report(nlp, large, tmp_path / "large.html")
    assert (tmp_path / "large.html").stat().st_size < 1.1 * (tmp_path / "small.html").stat().st_size


def test_scores_agree_with_scikit_learn(nlp):
    dataset = noisy(300)
    scores, gold = measure_scores(as_model(nlp), dataset), np.ravel(dataset.labels)
    prediction = scores.evaluation.prediction
    predicted = np.array(prediction.predicted)
    right, sure = calibration_curve(gold == predicted, prediction.confidence, n_bins=10)
    bands = [(mean, accuracy.value) for mean, accuracy in scores.calibration]
    np.testing.assert_allclose(bands, np.c_[sure, right], rtol=1e-5)
    samples = np.random.default_rng(1).integers(300, size=(300, 300))
    resampled = [f1_score(gold[rows], predicted[rows], average="macro") for rows in samples]
    assert scores.macro_f1[1:] == pytest.approx(np.percentile(resampled, [2.5, 97.5]), abs=0.015)
    for cutoff, share, accuracy in scores.cutoffs:
        kept = prediction.confidence >= cutoff
        assert (share, accuracy.value) == (kept.mean(), (gold == predicted)[kept].mean())


def test_extreme_terms_agree_with_scikit_learn():
    texts, labels = reviews(200)
    nlp = gistline.train(texts, labels, lang="en", topics=0, tune=False)
    vectorizer = TfidfVectorizer(norm=None)
    peaks = vectorizer.fit_transform(texts).max(axis=0).toarray().ravel()
    extremes = extreme_terms(as_model(nlp), texts)
    assert extremes["Highest tf-idf"][0][1] == pytest.approx(peaks.max())
    assert dict(extremes["Lowest idf"])["the"] == pytest.approx(vectorizer.idf_.min())


def test_every_chart_is_saved_beside_what_the_folder_holds(nlp, tmp_path, monkeypatch):
    curve = [{"epoch": epoch, "loss": 1 / epoch, "dev_score": 0.8} for epoch in (1, 2)]
    monkeypatch.setitem(nlp.meta["gistline"], "learning_curve", curve)
    (tmp_path / "tuning.csv").write_text(TUNING)
    write_report(
        nlp, noisy(60), tmp_path / "r.html", tuning=tmp_path / "tuning.csv", charts=tmp_path
    )
    images = {path.stem for path in tmp_path.iterdir() if path.read_bytes().startswith(b"\x89PNG")}
    assert images >= set(
        "calibration confusion coverage labels learning-curve lengths terms terms-1 terms-2 topics "
        "tuning-box-plot tuning-heat-map".split()
    )
    assert (tmp_path / "tuning.csv").exists() and "training" in sections(tmp_path / "r.html")


def test_chart_images_draw_chinese_or_say_that_a_font_is_missing(tmp_path, caplog):
    with chart_style():
        figure, axes = new_chart()
        axes.set_title("酒店")
        save_images({"chart": figure}, tmp_path)
        fonts = map(font_manager.findfont, figure.axes[0].title.get_fontfamily()[:-1])
        has_font = any(font_manager.get_font(font).get_char_index(ord("酒")) for font in fonts)
    assert ("show as boxes" in caplog.text) != has_font


@pytest.mark.parametrize(
    ("table", "rows", "columns", "best"),
    [
        (TUNING, ["counts", "tf-idf"], ["2", "10"], "features = tf-idf, C = 10"),
        ("idf,fold_1\nlog,0.5\nnone,0.4\n", [""], ["log", "none"], "idf = log"),
        (
            "C,a,b,fold_1\n1,x,p,0.5\n2,y,q,0.6\n",
            ["x / p", "y / q"],
            ["1", "2"],
            "a / b = y / q, C = 2",
        ),
    ],
)
def test_any_number_of_tuned_options_makes_a_grid(nlp, tmp_path, table, rows, columns, best):
    (tmp_path / "tuning.csv").write_text(table)
    tuning = read_tuning(tmp_path / "tuning.csv")
    assert (tuning.rows, tuning.columns, tuning.best) == (rows, columns, best)
    write_report(nlp, noisy(20), tmp_path / "r.html", tuning=tmp_path / "tuning.csv")
    assert best in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("table", ["", "text,label\na,b\n", "C,fold_1\n", "C,fold_1\n1,high\n"])
def test_another_kind_of_table_is_refused_and_the_old_report_stays(nlp, tmp_path, table):
    (tmp_path / "tuning.csv").write_text(table)
    with output_file(tmp_path / "r.html") as draft:
        draft.write_text("old")
    with pytest.raises(gistline.GistlineError, match="not a tuning table"):
        write_report(nlp, noisy(20), tmp_path / "r.html", tuning=tmp_path / "tuning.csv")
    assert (tmp_path / "r.html").read_text() == "old"


def test_the_report_never_replaces_its_data(nlp, tmp_path):
    data = tmp_path / "data.jsonl"
    write_dataset(noisy(20), data)
    with pytest.raises(gistline.GistlineError, match="would replace the input"):
        write_report(nlp, noisy(20), data, inputs=[data])


def test_the_command_writes_the_page_and_prints_the_findings(nlp, tmp_path):
    nlp.to_disk(tmp_path / "model")
    write_dataset(noisy(20), tmp_path / "data.jsonl")
    command = [sys.executable, "-m", "gistline", "report", "model", "data.jsonl", "-o", "r.html"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "right on 80.0% of 20 texts" in done.stdout and "topics" in sections(tmp_path / "r.html")
    header = re.sub(
        "<.*?>",
        "",
        re.search("(?s)<header>.*</header>", (tmp_path / "r.html").read_text("utf-8"))[0],
    )
    assert re.search(r"Model model · Data data.jsonl · \d{4}-\d\d-\d\d", header)
