"""What to train: one typed value that the command line, Python and configs all turn into."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from pydantic_core import to_jsonable_python

from gistline.errors import GistlineError
from gistline.models.registry import CLASSIFIERS, DEFAULT
from gistline.models.spec import ClassifierSpec, ComponentSpec
from gistline.models.topics.spec import TopicSpec

Components = Mapping[str, Mapping[str, Any]]
"""Options by component name, as in a config."""


class LemmaSpec(ComponentSpec):
    """How words are reduced. The modes are described in docs/reference.md."""

    component: ClassVar[str] = "lemma_normalizer"

    mode: str = "dictionary"


class StopWordSpec(ComponentSpec):
    """A base list, plus words to add, minus words to keep."""

    component: ClassVar[str] = "stopword_filter"

    base: str = "language"
    add: list[str] = []  # noqa: RUF012  (pydantic copies a default)
    keep: list[str] = []  # noqa: RUF012

    def portable_options(self) -> dict[str, Any]:
        return {"base": Path(self.base).name}


_KINDS: list[type[ComponentSpec]] = [LemmaSpec, StopWordSpec, *CLASSIFIERS.values(), TopicSpec]
SPECS = {kind.component: kind for kind in _KINDS}
"""By component name."""


@dataclass(frozen=True)
class Spec:
    """The standard pipeline. Without `lang`, training detects the language."""

    lang: str | None
    lemmas: LemmaSpec
    stop_words: StopWordSpec
    classifier: ClassifierSpec | None
    topics: TopicSpec | None

    @property
    def parts(self) -> list[ComponentSpec]:
        """In pipeline order. One that takes large batches is last, so that none waits for it."""
        parts = filter(None, [self.lemmas, self.stop_words, self.classifier, self.topics])
        return sorted(parts, key=lambda part: part.batch_size)

    @property
    def refits(self) -> bool:
        """Whether it has a classifier that is cheap to fit again."""
        return bool(self.classifier and self.classifier.refits)

    @staticmethod
    def of(lang: str | None, components: Components) -> "Spec":
        """The pipeline of the named components. The normalizer and the filter are always in it."""
        parts: dict[str, Any] = {
            name: SPECS[name].parse(options)
            for name, options in {
                LemmaSpec.component: {},
                StopWordSpec.component: {},
                **components,
            }.items()
        }
        classifiers = (part for part in parts.values() if isinstance(part, ClassifierSpec))
        lemmas, stop_words = parts[LemmaSpec.component], parts[StopWordSpec.component]
        return Spec(
            lang, lemmas, stop_words, next(classifiers, None), parts.get(TopicSpec.component)
        )


def make_spec(
    model: str | None = None,
    lang: str | None = None,
    topics: int | str | None = None,
    tune: bool = True,
    seed: int = 0,
    components: Components | None = None,
    *,
    topic_model: str = "lda",
    **options: Any,
) -> Spec:
    """The spec of `gistline.train`'s arguments.

    model: By default the n-gram model or, given `classes`, the encoder.
    options: Of the classifier, such as `epochs`. None means that one was not given.
    """
    model = model or ("encoder" if options.get("classes") else DEFAULT)
    if model not in CLASSIFIERS:
        raise GistlineError(f'There is no model "{model}". Choose from {", ".join(CLASSIFIERS)}.')
    kind, given = CLASSIFIERS[model], {key: value for key, value in options.items() if value}
    tagger: dict[str, Any] = {"topics": topics, "model": topic_model, "seed": seed}
    if topic_model == "clusters" and "base_model" not in kind.model_fields:
        tagger["base_model"] = given.pop("base_model", None)
    for name in given.keys() - kind.model_fields.keys():
        users = [other for other, spec in CLASSIFIERS.items() if name in spec.model_fields]
        raise GistlineError(
            f'The model "{model}" has no use for --{name.replace("_", "-")}. '
            f"Leave it out, or choose --model {' or '.join(users)}."
        )
    given |= {"seed": seed} | ({"tune": tune} if "tune" in kind.model_fields else {})
    parts: dict[str, dict] = {
        LemmaSpec.component: {},
        StopWordSpec.component: {},
        kind.component: given,
    }
    if topics != 0:
        parts[TopicSpec.component] = tagger
    for name, overrides in (components or {}).items():
        if overrides and name not in parts:
            raise GistlineError(f'"{name}" has settings, but this pipeline is {", ".join(parts)}.')
        parts.get(name, {}).update(overrides)
    # A config holds only plain values, and would read "${" as the start of a variable.
    parts = to_jsonable_python(parts, fallback=_plain_value)
    if "${" in str(parts):
        raise GistlineError('An option holds "${", which a config cannot save. Leave it out.')
    return Spec.of(lang, parts)


def _plain_value(value: Any) -> Any:
    """What JSON lacks: arrays and other collections. Any other object is left to be refused."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, Iterable) else {"object": repr(value)}
