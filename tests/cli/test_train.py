import pytest
import spacy
from commands import SAMPLE, read_csv, refusal, run, write_csv
from planted import chinese_reviews, reviews

from gistline.ship.requirements import requirements
from gistline.workflow import train as training

QUICK = ("--no-tune", "--topics", 0)


@pytest.fixture
def data(tmp_path):
    texts, labels = reviews(200)
    return write_csv(tmp_path / "my reviews.csv", id=range(200), words=texts, mood=labels)


@pytest.fixture
def model(tmp_path):
    return tmp_path / "my model"


def summary(model):
    return spacy.util.load_meta(model / "meta.json")["gistline"]


def test_held_out_rows_are_scored_unseen_and_then_learnt_from(data, model, monkeypatch):
    seen, fit = [], training.fit

    def spy(dataset, *options, **named):
        seen.append(len(dataset))
        return fit(dataset, *options, **named)

    monkeypatch.setattr(training, "fit", spy)
    _, out, err = run("train", data, "-o", model, "--topics", 4, "--test-share", 0.2)
    nlp = spacy.load(model)
    assert seen == [160, 200]
    assert "Refitting on all 200 rows" in err and err.count("Cross-validating") == 1
    assert "Majority baseline" in out and nlp.get_pipe("topic_tagger").labels[0] in out
    held_out = summary(model)["held_out"]
    assert held_out["texts"] == 40 and "misclassified" not in held_out
    assert nlp.meta["performance"]["cats_score"] == held_out["accuracy"] > 0.9


def test_a_test_file_is_never_trained_on(data, model, tmp_path):
    texts, labels = reviews(30, seed=9)
    test = write_csv(tmp_path / "test.csv", words=texts, mood=labels)
    run("train", data, "-o", model, "--test", test, *QUICK)
    assert (summary(model)["texts"], summary(model)["held_out"]["texts"]) == (200, 30)


def test_a_file_with_no_labels_trains_topics_alone(model, tmp_path):
    data = write_csv(tmp_path / "plain.csv", text=reviews(100)[0])
    run("train", data, "-o", model)
    assert "ngram_textcat" not in spacy.load(model).pipe_names
    assert run("predict", model, data).out.startswith("text,topic\n")
    assert "no classifier" in refusal("evaluate", model, data)
    assert run("evaluate", model, data, "--if-labelled", "--json").out == "{}\n"


def test_chinese_is_noticed(model, tmp_path):
    texts, labels = chinese_reviews(80)
    data = write_csv(tmp_path / "zh.csv", 评论=texts, 标签=labels)
    assert '"zh"' in run("train", data, "-o", model, *QUICK).err
    assert spacy.load(model).lang == "zh"


def test_options_reach_the_components(data, model, tmp_path):
    (tmp_path / "stop.txt").write_text("the\nand\nsaw\n")
    extra = write_csv(tmp_path / "extra.csv", text=[f"Harbour ferry {n}" for n in range(30)])
    run(
        *("train", data, "-o", model, "--no-tune", "--topics", 3, "--unlabelled", extra),
        *("--seed-words", "meals=pizza,pasta", "--stop-words", tmp_path / "stop.txt"),
        *("--set", "ngram_textcat.settings.C=3", "--set", "lemma_normalizer.mode=dictionary"),
    )
    nlp = spacy.load(model)
    assert nlp.get_pipe("ngram_textcat").chosen[0]["C"] == 3
    assert nlp.get_pipe("stopword_filter").words == {"the", "and", "saw"}
    assert "meals" in nlp.get_pipe("topic_tagger").labels
    assert any("ferry" in term for term in nlp.get_pipe("topic_tagger").terms)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--topics", "many"], "--topics"),
        (["--set", "C=3"], "needs a component"),
        (["--set", "topic_tagger.colour=red"], "colour"),
        (["--seed-words", "pizza"], "a name and words"),
        (["--epochs", 3], "--model"),
        (["--test-share", 1], "test share"),
        (["--label", "id"], "looks like an id"),
        (["--lang", "klingon"], "no language"),
    ],
)
def test_a_mistaken_option_is_named_and_nothing_is_saved(data, model, options, cause):
    assert cause in refusal("train", data, "-o", model, *options)
    assert not model.exists()


@pytest.mark.parametrize("content", [None, b"", bytes(range(256)) * 4, b"\x1f\x8b\x08\x00\x00"])
def test_a_missing_empty_binary_or_truncated_file_is_named(model, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    assert "bad.csv" in refusal("train", tmp_path / "bad.csv", "-o", model)
    assert not model.exists()


def test_a_folder_that_is_not_a_pipeline_is_left_alone(data, model):
    model.mkdir()
    (model / "thesis.txt").write_text("mine")
    assert "not a pipeline" in refusal("train", data, "-o", model)
    assert (model / "thesis.txt").read_text() == "mine"


def test_a_network_is_not_refitted_leaves_no_checkpoint_and_requires_torch(data, model, tmp_path):
    run("train", data, "-o", model, "--model", "bilstm", "--epochs", 1, "--topics", 0)
    assert (summary(model)["texts"], summary(model)["held_out"]["refitted"]) == (160, False)
    assert set(tmp_path.iterdir()) == {data, model}
    assert any(name.startswith("torch") for name in requirements(spacy.load(model)))


def test_twenty_rows_go_through_every_command(model, tmp_path):
    data = tmp_path / "twenty.csv"
    data.write_text("".join(SAMPLE.read_text("utf-8").splitlines(keepends=True)[:21]), "utf-8")
    assert "20, of which 0" in run("inspect", data).out
    run("train", data, "-o", model)
    run("predict", model, data, "-o", tmp_path / "out.csv")
    assert len(read_csv(tmp_path / "out.csv")) == 20
    assert "were trained on" in run("evaluate", model, data).err
    assert "test.jsonl: 4 rows" in run("split", data, "-o", tmp_path / "corpus").out
    run("package", model, "-o", tmp_path / "wheels", "--name", "en_My-Reviews", "--version", "2.1")
    assert (tmp_path / "wheels" / "en_my_reviews-2.1-py3-none-any.whl").is_file()
