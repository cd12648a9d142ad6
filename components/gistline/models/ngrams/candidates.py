"""The settings that are tried when the user does not say. They depend on the shape of the task.

They were picked by cross-validation inside the training sets of the benchmark corpora.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gistline.models.ngrams.settings import WEIGHTING_OPTIONS, Settings

if TYPE_CHECKING:
    from gistline.classify.targets import Targets
    from gistline.text.corpus import Corpus

SHORT_C_PATH = (0.1, 0.3, 1.0)
FEW_TEXTS = 2_000

_ALWAYS: dict[str, Any] = {"tf": "presence", "scale_rows": True, "select": 200_000}
_ODDS = {"label_weighting": "naive_bayes"}
_HALF_ODDS = _ODDS | {"label_power": 0.5}
_INFORMATION = {"label_weighting": "information", "label_power": 0.5, "tf": "log"}
_TF_IDF = {"idf": "smooth", "tf": "log"}
_CONTENT_WORDS = {"lemmas": True, "drop_stop_words": True}
_SPACELESS_LANGUAGES = ("zh", "ja", "th")
# Character n-grams cost five times what words do, and add little to long or plentiful texts.
_MOST_CHARACTERS = 3_000_000
_MOST_CHARACTERS_BY_OUTPUTS = 150_000_000


def candidates(
    corpus: "Corpus", targets: "Targets", lang: str, given: Mapping[str, Any]
) -> list[Settings]:
    """The settings worth trying, with the `given` options in each. The first does best alone."""
    lengths = (1, 3) if lang in _SPACELESS_LANGUAGES else (2, 5)
    characters: dict[str, Any] = {"tokens": "characters", "ngrams": lengths}
    options: list[dict[str, Any]]
    if targets.is_binary:
        options = [
            {"ngrams": (1, 3), "idf": "smooth", **_HALF_ODDS},
            {"ngrams": (1, 2), "lemmas": True, **_HALF_ODDS},
            characters | _ODDS,
        ]
    else:
        options = [
            {"ngrams": (1, 2), "lemmas": True, **_INFORMATION},
            _CONTENT_WORDS | _INFORMATION,
            characters | _TF_IDF,
        ]
    most = min(_MOST_CHARACTERS, _MOST_CHARACTERS_BY_OUTPUTS / len(targets.outputs))
    if corpus.characters > most or given.keys() & {"ngrams", "collocations", *_CONTENT_WORDS}:
        options.pop()
    return list(dict.fromkeys(combine(option, given) for option in options))


def c_path(targets: "Targets") -> tuple[float, ...]:
    """The Cs to try. With many texts, the smallest and the largest cost much and gain nothing."""
    return SHORT_C_PATH[1:] if len(targets) > FEW_TEXTS else (*SHORT_C_PATH, 3.0)


def combine(suggested: dict[str, Any], given: Mapping[str, Any]) -> Settings:
    """The given options override the suggested ones, and remove any that conflict with them."""
    suggested = _ALWAYS | suggested
    if given.get("learner") == "naive_bayes":
        suggested = {key: suggested[key] for key in suggested.keys() - WEIGHTING_OPTIONS}
    if "label_weighting" in given:
        suggested.pop("label_power", None)
    if given.get("tokens") == "characters":
        suggested |= {"lemmas": False, "drop_stop_words": False, "ngrams": (1, 5)}
    if given.get("collocations"):
        suggested |= {"ngrams": (1, 2)}
    if given.get("unknown_count"):
        _, longest = suggested.get("ngrams", (1, 1))
        suggested |= {"ngrams": (1, longest)}
    return Settings.parse(suggested | dict(given))
