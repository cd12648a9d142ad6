"""Turns the command line's words into component settings."""

import json
import os
import re
from pathlib import Path
from typing import Any

from gistline.errors import GistlineError


def parse_topics(topics: str | None) -> int | str | None:
    """The value of `--topics`: a number, "auto", or None if it was not given."""
    if not topics or topics == "auto":
        return topics or None
    if not topics.isdecimal():
        raise GistlineError(f'--topics is "{topics}". Give a number, auto, or 0 for no topics.')
    return int(topics)


def parse_components(
    settings: list[str], seed_words: list[str], stop_words: Path | None, add_stop_words: list[str]
) -> dict[str, dict[str, Any]]:
    """The `components` of `gistline.train`."""
    components: dict[str, dict[str, Any]] = {}
    if stop_words:
        components["stopword_filter"] = {"base": str(stop_words)}
    if add_stop_words:
        added = [word for listed in add_stop_words for word in _words(listed)]
        components.setdefault("stopword_filter", {})["add"] = added
    if seed_words:
        components["topic_tagger"] = {"seed_words": _seed_words(seed_words)}
    for setting in settings:
        _assign(components, setting)
    return components


def _words(listed: str) -> list[str]:
    return [word.strip() for word in re.split("[,，、]", listed) if word.strip()]


def _seed_words(given: list[str]) -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    for item in given:
        name, _, listed = item.partition("=")
        words = _words(listed)
        if not (name.strip() and words):
            raise GistlineError(
                f'--seed-words "{item}" needs a name and words, as in delivery=late,courier.'
            )
        topics.setdefault(name.strip(), []).extend(words)
    return topics


def _assign(components: dict[str, Any], setting: str) -> None:
    path, equals, value = setting.partition("=")
    *sections, option = path.strip().split(".")
    if not (equals and sections and option):
        raise GistlineError(
            f'--set "{setting}" needs a component, an option and a value, '
            "as in --set ngram_textcat.settings.C=3."
        )
    section = components
    for name in sections:
        section = section.setdefault(name, {})
        if not isinstance(section, dict):
            raise GistlineError(f'--set "{setting}": {name} has been set already. Set it once.')
    try:
        section[option] = json.loads(value)
    except ValueError:  # As in spaCy's overrides, a word needs no quotes.
        section[option] = value


def read_classes(classes: str | None) -> str | list[str] | None:
    """The value of `--classes`: the lines of the file that it names, or else the value itself."""
    from gistline.data.decoding import TextSource
    from gistline.data.source import Source

    if classes and os.path.isfile(classes):  # noqa: PTH113  (Path refuses a very long name)
        return list(TextSource.decode(Source.from_path(Path(classes)), None).lines())
    if classes and re.fullmatch(r"[^,，]+\.(txt|csv|tsv)", classes):
        raise GistlineError(
            f"--classes names the file {classes}, which is not there. Check the path."
        )
    return classes
