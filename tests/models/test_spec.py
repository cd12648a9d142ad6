"""The values that `components` takes from Python."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from gistline.errors import GistlineError
from gistline.runtime.spec import make_spec


@pytest.mark.parametrize(
    "collection", [set, np.array, pd.Series, lambda words: Counter(words).keys()]
)
def test_any_collection_of_words_will_do(collection):
    spec = make_spec(components={"stopword_filter": {"add": collection(["film", "movie"])}})
    assert sorted(spec.stop_words.add) == ["film", "movie"]


def test_a_value_that_no_config_can_hold_is_refused_by_its_options_name():
    with pytest.raises(GistlineError, match=r"^add = .* is not possible"):
        make_spec(components={"stopword_filter": {"add": object()}})
