import numpy as np
import pytest
from gensim.models import KeyedVectors

from gistline import GistlineError
from gistline.models.vectors.table import WordVectors

WORDS = [f"word{number}" for number in range(50)]
MATRIX = np.random.default_rng(0).normal(size=(50, 8)).astype(np.float32)
OURS = WordVectors(WORDS, MATRIX)
THEIRS = KeyedVectors(8)
THEIRS.add_vectors(WORDS, MATRIX)


def test_neighbours_and_analogies_are_gensims():
    assert dict(OURS.neighbours(["WORD3"])) == pytest.approx(
        dict(THEIRS.most_similar("word3")), abs=1e-5
    )
    assert dict(OURS.analogy("word1", "word2", "word3")) == pytest.approx(
        dict(THEIRS.most_similar(["word2", "word3"], ["word1"])), abs=1e-5
    )


def test_similarity_and_the_odd_one_out_are_gensims():
    assert OURS.similarity("word1", "word2") == pytest.approx(THEIRS.similarity("word1", "word2"))
    for start in range(10):
        words = WORDS[start : start + 4]
        assert OURS.odd_one_out(words) == THEIRS.doesnt_match(words)


def test_a_word_without_a_vector_is_named():
    with pytest.raises(GistlineError, match='"zebra" is not among the 50 words'):
        OURS.similarity("word1", "zebra")


def test_the_first_of_two_cases_is_kept():
    vectors = WordVectors.distinct(["Paris", "paris", "rome"], MATRIX[:3])
    assert vectors.words == ["Paris", "rome"]
    assert np.array_equal(vectors.matrix, MATRIX[[0, 2]])
