import numpy as np
import pytest
import spacy
from commands import refusal, run, write_csv
from planted import SUBJECTS, reviews

from gistline.workflow.vectors import train_vectors


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("vectors")
    data = write_csv(place / "texts.csv", text=reviews(600)[0])
    run("vectors", "train", data, "-o", place / "model", "--dimensions", 20, "--passes", 10)
    return place / "model"


def test_a_words_neighbours_share_its_subject(folder):
    lines = run("vectors", "neighbours", folder, "Pizza", "-n", 3).out.splitlines()
    assert len(lines) == 3
    assert {line.split()[1] for line in lines} <= set(SUBJECTS["food"])


def test_the_word_from_another_subject_is_the_odd_one_out(folder):
    words = "pizza", "pasta", "battery", "soup"
    assert run("vectors", "odd-one-out", folder, *words).out == "battery\n"


def test_tokens_have_vectors_in_their_usual_cases_after_reloading(folder):
    nlp = spacy.load(folder)
    lower, title, upper = nlp("pizza Pizza PIZZA")
    assert lower.vector.any()
    assert np.array_equal(lower.vector, title.vector)
    assert np.array_equal(lower.vector, upper.vector)
    cosine = float(run("vectors", "similarity", folder, "pizza", "bed").out)
    assert nlp("Pizza").similarity(nlp("bed")) == pytest.approx(cosine, abs=1e-3)


def test_export_and_import_keep_the_vectors(folder, tmp_path):
    run("vectors", "export", folder, "-o", tmp_path / "v.bin.gz")
    run("vectors", "import", tmp_path / "v.bin.gz", "-o", tmp_path / "again", "--max-words", 30)
    first, again = (spacy.load(path).vocab.vectors.data for path in (folder, tmp_path / "again"))
    assert np.array_equal(first[:30], again)


def test_an_analogy_is_answered_straight_from_a_file(tmp_path):
    file = tmp_path / "v.txt"
    file.write_text("man 1 0 0\nwoman 0 1 0\nking 1 0 1\nqueen 0 1 1\nox 1 0 -1\n")
    assert run("vectors", "analogy", file, "man", "king", "woman").out.split()[1] == "queen"


def test_a_word_cannot_send_escapes_to_the_terminal(tmp_path):
    (tmp_path / "v.txt").write_text("good 1 0\nbad\x1b[2J 1 1\n")
    assert run("vectors", "neighbours", tmp_path / "v.txt", "good").out.split()[1] == r"bad\x1b[2J"


def test_a_source_without_vectors_is_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path / "plain")
    assert "has no word vectors" in refusal("vectors", "neighbours", tmp_path / "plain", "a")
    assert "is not a file" in refusal("vectors", "neighbours", tmp_path / "absent.vec", "a")


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
def test_a_seed_repeats_the_vectors_of_a_small_corpus(method):
    settings = {"method": method, "dimensions": 8, "passes": 2}
    first, second, other = (
        train_vectors(reviews(100)[0], "en", settings, seed).vocab.vectors.data
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, second)
    assert not np.array_equal(first, other)
