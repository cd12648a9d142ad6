"""The frozen encoder as a classifier, on a base model of tiny random weights."""

import logging
import subprocess
import sys

import numpy as np
import pytest
from commands import read_csv, run, write_csv
from planted import chinese_reviews, reviews, subject_labels
from sklearn.base import clone
from tiny_encoders import save_tiny_encoder

import gistline
from gistline.classify.folds import Folds
from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset
from gistline.models.encoder.base_models import load_features
from gistline.models.encoder.cascade import Cascade, learn_blend, learn_cut
from gistline.models.encoder.encoder import Encoder
from gistline.models.encoder.tuning import choose_head, fit_heads
from gistline.report import write_report
from gistline.ship.requirements import requirements
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.workflow.storage import as_model

TEXTS, LABELS = reviews(60, seed=1)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    save_tiny_encoder(folder)
    return str(folder)


@pytest.fixture
def encoded(monkeypatch):
    """The number of texts of each call to a base model."""
    counts, pool = [], Encoder.pool

    def counting(self, sequences, layers):
        counts.append(len(sequences))
        return pool(self, sequences, layers)

    monkeypatch.setattr(Encoder, "pool", counting)
    return counts


def train(base, texts, labels, model="encoder", lang="en", **settings):
    components = {f"{model}_textcat": {"base_model": base, "settings": settings}}
    return gistline.train(texts, labels, lang, topics=0, model=model, components=components)


def targets_of(labels):
    return Targets.of(Dataset.from_values([str(row) for row in range(len(labels))], labels))


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def two_opinions(count, seed, rate=0.0):
    """Calibrated logits of a weak model, those of a stronger one that includes it, and labels."""
    generator = np.random.default_rng(seed)
    weak = generator.normal(rate, 4, (count, 1)).astype(np.float32)
    strong = weak + generator.normal(0, 2, (count, 1)).astype(np.float32)
    return weak, strong, (generator.random(count) < sigmoid(strong[:, 0])).astype(int)


def test_the_cut_spares_most_texts_at_the_stated_cost_on_new_ones():
    weak, strong, labels = two_opinions(4_000, 0)
    cascade = Cascade(0, 1, 0, learn_cut(weak, strong, targets_of(labels)))
    weak, strong, labels = two_opinions(200_000, 1)
    is_sure = cascade.is_sure(weak, multilabel=False)
    answers = np.where(is_sure[:, None], weak, strong)
    cost = ((strong[:, 0] > 0) == labels).mean() - ((answers[:, 0] > 0) == labels).mean()
    assert is_sure.mean() > 0.35
    assert 0 < cost < 0.003


def test_the_cut_keeps_the_gain_on_a_rare_label():
    weak, strong, labels = two_opinions(100_000, 0, rate=-15)
    cascade = Cascade(0, 1, 0, learn_cut(weak, strong, targets_of(labels)))
    only_found_by_the_encoder = (labels == 1) & (strong[:, 0] > 0) & (weak[:, 0] < 0)
    assert 20 < only_found_by_the_encoder.sum() < 0.003 * len(labels)
    assert cascade.is_sure(weak, multilabel=False)[only_found_by_the_encoder].mean() < 0.25


def test_too_few_texts_set_no_cut():
    weak, strong, labels = two_opinions(200, 0)
    assert learn_cut(weak, strong, targets_of(labels)) == 0


def test_the_blend_finds_the_planted_shares():
    weak, strong, labels = two_opinions(20_000, 0)
    cascade = learn_blend(2 * weak, (strong - weak) / 3, targets_of(labels))
    assert cascade[:3] == pytest.approx((0.5, 3, 0), rel=0.08, abs=0.05)


@pytest.mark.parametrize("telling", [0, 2, 3])
def test_validation_finds_the_telling_layer_and_drops_a_useless_second_model(telling):
    generator = np.random.default_rng(0)
    labels = np.arange(1_500) % 2
    blocks = generator.normal(0, 0.125, (1_500, 4, 32)).astype(np.float32)
    blocks[:, telling, 0] += 0.4 * (labels - 0.5)
    targets = targets_of(labels)
    folds = Folds(Corpus(list(map(str, range(1_500)))), targets, 0)
    found = choose_head(blocks, 3, targets, folds, folds.all_parts()).choice.blocks
    assert telling in found
    assert (3 in found) == (telling == 3)


def test_a_head_fitted_in_the_span_of_few_texts_is_the_one_of_the_whole_space(monkeypatch):
    vectors = np.random.default_rng(0).normal(0, 0.1, (30, 100)).astype(np.float32)
    vectors[-1] = vectors[0]
    targets = targets_of(np.arange(30) % 3)
    (head,) = fit_heads(vectors, targets, [5.0])
    monkeypatch.setattr("gistline.models.encoder.tuning._in_their_span", lambda x: (x, None))
    (expected,) = fit_heads(vectors, targets, [5.0])
    assert np.linalg.norm(head.weights - expected.weights) < 0.02 * np.linalg.norm(expected.weights)


@pytest.fixture(scope="module")
def cascaded(base):
    return train(base, *reviews(1_200), short_text=0)


def test_ngrams_answer_what_they_know_and_the_encoder_reads_the_rest(cascaded, encoded):
    assert gistline.predict(cascaded, TEXTS).predicted == LABELS
    assert sum(encoded) < len(TEXTS) / 4
    encoded.clear()
    # The n-grams are sure of these words, but know too little of the text.
    gistline.predict(cascaded, [f"{TEXTS[0]} {'zebra quartz ' * 20}"])
    assert sum(encoded) == 1


def test_a_short_text_is_encoded_however_sure_the_ngrams_are(cascaded, encoded, monkeypatch):
    classifier = as_model(cascaded).classifier
    monkeypatch.setattr(classifier, "cascade", classifier.cascade._replace(shortest=250))
    gistline.predict(cascaded, TEXTS)
    assert sum(encoded) == len(TEXTS)


def test_a_score_is_the_same_to_the_bit_in_any_batch(cascaded):
    texts = [*TEXTS[:20], "", "zebra", "good", *(text[:25] + "xyz" for text in TEXTS[:20])]
    alone = np.concatenate([gistline.predict(cascaded, [text]).scores for text in texts])
    assert np.array_equal(gistline.predict(cascaded, texts).scores, alone)


def test_the_cascade_can_be_turned_off_and_its_share_is_printed(base, encoded, caplog):
    with caplog.at_level(logging.INFO, "gistline"):
        nlp = train(base, *reviews(1_200), cascade=False, short_text=0)
    assert "the encoder reads 100%" in caplog.text
    encoded.clear()
    gistline.predict(nlp, TEXTS)
    assert sum(encoded) == len(TEXTS)


def test_a_large_corpus_is_sampled_with_every_label_in_the_sample(base, encoded):
    texts, labels = reviews(600)
    texts, labels = [*texts, "a zebra", "zebra b", "zebra zebra"], [*labels, *["rare"] * 3]
    nlp = train(base, texts, labels, training_pieces=2_000)
    assert sum(encoded) < 150
    assert {"a zebra", "zebra b"} <= as_model(nlp).classifier.memory.blocks.keys()


def test_the_command_encodes_each_text_once_although_it_refits(base, tmp_path, encoded):
    data = write_csv(tmp_path / "data.csv", text=TEXTS, label=LABELS)
    options = ["--model", "encoder", "--base-model", base, "--topics", 0]
    run("train", data, "-o", tmp_path / "model", *options, "--test-share", 0.2)
    # The held-out fifth is also scored.
    assert sum(encoded) == len(TEXTS) * 6 / 5
    assert base not in (tmp_path / "model" / "config.cfg").read_text()
    assert gistline.load(tmp_path / "model").classifier.features.sources[0].encoder.name != base


def test_two_readers_of_a_batch_encode_each_text_once(base, tmp_path, encoded):
    nlp = train(base, *reviews(40))
    save_tiny_encoder(tmp_path, seed=1)
    same, other = (load_features([name], "en", TEXTS) for name in (base, str(tmp_path)))
    batch, expected = Batch(TEXTS * 2), same.sources[0].encoder.encode(TEXTS * 2)
    encoded.clear()
    as_model(nlp).classifier.score(batch)
    assert np.array_equal(same.encode(batch)[:, 0], expected)
    assert sum(encoded) == len(TEXTS)
    assert not np.allclose(other.encode(batch)[:, 0], expected)


def test_it_learns_several_labels_a_text(base):
    texts, opinions = reviews(200)
    nlp = train(base, texts, list(zip(opinions, subject_labels(200), strict=True)))
    wanted = list(zip(LABELS, subject_labels(60), strict=True))
    assert gistline.evaluate(nlp, TEXTS, wanted).accuracy > 0.9
    as_model(nlp).classifier.cascade = Cascade(0, 3, 0)
    assert gistline.evaluate(nlp, TEXTS, wanted).micro_f1 > 0.5


def test_one_example_a_label_is_enough(base, tmp_path):
    nlp = train(base, ["pizza", "bed", "actor"], ["food", "hotel", "film"])
    nlp.to_disk(tmp_path)
    model, texts = gistline.load(tmp_path), ["actor", "pizza"]
    assert model.predict(texts).predicted == ["film", "food"]
    assert np.array_equal(model.predict(texts).scores, gistline.predict(nlp, texts).scores)
    assert model.ngrams is None
    assert model.classifier.cascade.head_share > 1


@pytest.mark.parametrize("label", ["neg", "pos"])
def test_explain_gives_each_word_what_the_margin_loses_without_it(base, label):
    nlp = train(base, *reviews(200))
    classifier = as_model(nlp).classifier
    classifier.cascade = Cascade(0, 1, 0)
    text = "The  <b>room</b> &amp; bed was awful"
    whole = gistline.explain(nlp, text, label)
    weights = {text[start:end]: weight for _, start, end, weight in whole.evidence if weight}
    assert weights.keys() >= {"The", "room", "bed", "was", "awful"}
    for word in ("room", "awful"):
        without = gistline.explain(nlp, text.replace(word, ""), label)
        assert weights[word] == pytest.approx(whole.margin - without.margin, abs=1e-3)
    assert sigmoid(whole.margin) == pytest.approx(whole.score, abs=1e-5)
    assert gistline.explain(nlp, "").evidence == []


def test_explain_gives_only_ngrams_for_a_text_that_they_answered(cascaded, encoded):
    explanation = gistline.explain(cascaded, "The room was awful. I don't like the bed. " * 2)
    assert sum(encoded) == 0
    assert explanation.label == "neg"
    assert abs(explanation.bias) < explanation.margin / 4


def test_explain_reads_a_long_text_a_bounded_number_of_times(base, encoded):
    nlp = train(base, *reviews(40), max_pieces=252)
    as_model(nlp).classifier.cascade = Cascade(0, 1, 0)
    encoded.clear()
    text = " ".join(reviews(100)[0])
    evidence = [item for item in gistline.explain(nlp, text).evidence if item.weight]
    assert sum(encoded) < 30
    assert not any(item.start < len(text) / 2 < item.end for item in evidence)
    assert max(item.end for item in evidence) > len(text) - 3


def test_an_audit_finds_a_wrong_label(base, tmp_path, encoded):
    texts, labels = reviews(200)
    labels[7] = "neg"
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels)
    run("audit", data, "-o", tmp_path / "out.csv", "--model", "encoder", "--base-model", base)
    assert read_csv(tmp_path / "out.csv")[0]["text"] == texts[7]
    assert sum(encoded) == len(texts)


def test_the_estimator_takes_a_model(base, encoded):
    estimator = clone(gistline.TextClassifier(model="encoder", base_model=base))
    assert estimator.fit(*reviews(100)).score(TEXTS, LABELS) > 0.9
    assert sum(encoded) == 160


@pytest.mark.parametrize(
    ("card", "warning"),
    [
        ("---\nlanguage: en\n---\n", 'does not list "zh"'),
        ("---\nlanguage: [multilingual]\nlanguage_bcp47: [zh-cn]\n---\n", "no word pieces for"),
        ("---\n: [\n---\n", "no word pieces for"),
    ],
)
def test_a_base_model_of_another_language_is_warned_of(tmp_path, caplog, card, warning):
    save_tiny_encoder(tmp_path)
    (tmp_path / "README.md").write_text(card)
    train(str(tmp_path), *reviews(10))
    assert ("Choose a base model" in caplog.text) == ("zh-cn" in card)
    train(str(tmp_path), *chinese_reviews(10), lang="zh")
    assert warning in caplog.text


def test_a_fine_tuned_model_and_an_encoder_predict_and_ship_without_torch(base, cascaded, tmp_path):
    labelled = reviews(200)[0], subject_labels(200)
    tuned = train(base, *labelled, "transformer", epochs=5, learn_rate=0.002)
    assert gistline.evaluate(tuned, TEXTS, subject_labels(60)).accuracy > 0.9
    script = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; import gistline\n"
        "for path in sys.argv[2:]: print(gistline.load(path).predict(sys.argv[1:2]).scores[0, 0])"
    )
    folders = [tmp_path / "tuned", tmp_path / "frozen"]
    for nlp, folder in zip([tuned, cascaded], folders, strict=True):
        nlp.to_disk(folder)
        assert not any(line.startswith("torch") for line in requirements(nlp))
    printed = subprocess.check_output([sys.executable, "-c", script, "good zebra", *folders])
    expected = [gistline.predict(nlp, ["good zebra"]).scores[0, 0] for nlp in (tuned, cascaded)]
    assert list(map(float, printed.split())) == pytest.approx(expected, abs=1e-6)


def test_a_model_that_8_bits_would_change_keeps_its_floats_and_needs_torch(base, monkeypatch):
    monkeypatch.setattr("gistline.models.encoder.weights.LARGEST_FACTOR", 1)
    nlp = train(base, *reviews(40), model="transformer", epochs=1)
    assert any(line.startswith("torch") for line in requirements(nlp))


def test_only_an_encoders_wheel_needs_its_runtime(cascaded, nlp, monkeypatch):
    monkeypatch.setattr(
        "gistline.ship.requirements.requires", lambda _: ["numpy", "onnxruntime>=1"]
    )
    assert "onnxruntime>=1" in requirements(cascaded)
    assert "onnxruntime>=1" not in requirements(nlp)


@pytest.mark.parametrize(("count", "is_named"), [(60, True), (2_100, False)])
def test_training_ngrams_on_few_labels_ends_by_naming_the_encoder(tmp_path, count, is_named):
    texts, labels = reviews(count)
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels)
    finished = run("train", data, "-o", tmp_path / "model", "--topics", 0, "--no-tune")
    assert ("--model encoder" in finished.err.splitlines()[-1]) == is_named


def test_cross_validation_tunes_in_each_fold_and_encodes_each_text_once(
    base, encoded, tmp_path, monkeypatch
):
    tuned_on = []

    def spy(units, *others):
        tuned_on.append(len(units))
        return choose_head(units, *others)

    monkeypatch.setattr("gistline.models.encoder.fitting.choose_head", spy)
    data = write_csv(tmp_path / "data.csv", text=TEXTS[:30], label=LABELS[:30])
    options = ["--model", "encoder", "--base-model", base, "--topics", 0]
    assert "On 30 texts" in run("train", data, "-o", tmp_path / "model", *options).out
    assert sum(encoded) == 30 and tuned_on == [30] + [24] * 15


def test_the_report_names_the_encoder_and_highlights_its_mistakes(base, tmp_path):
    texts, labels = reviews(20, seed=3)
    dataset = Dataset.from_values(texts, labels[::-1])
    found = write_report(train(base, TEXTS, LABELS), dataset, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "It decides partly by words and phrases." in [finding.headline for finding in found]
    assert "The classifier: the encoder" in page and "Highlights speak" in page
