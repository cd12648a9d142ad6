"""The options of the topic model."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from gistline.models.encoder.spec import portable_base_model
from gistline.models.spec import EMPTY, ComponentSpec
from gistline.options import Options

MOST_TOPICS = 1_000
USUAL_TOPICS = 10
_CONFIG_KEY = re.compile(r"\w([^:=\n\r]*[^:=\s])?")


class TopicSettings(Options):
    """Each option is described in docs/topics.md. None means that the corpus decides."""

    topics: Annotated[int, Field(ge=1, le=MOST_TOPICS)] | Literal["auto"] | None = None
    seed_words: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(default_factory=dict)

    tokens: Literal["words", "sklearn", "nltk"] = "words"
    lemmas: bool = True
    drop_stop_words: bool = True
    phrases: bool = True
    min_docs: PositiveInt = 2
    max_doc_share: float | None = Field(default=None, gt=0, le=1)
    max_terms: PositiveInt | None = None

    alpha: PositiveFloat = 0.15
    learn_alpha: bool = True
    beta: PositiveFloat | None = None
    max_passes: PositiveInt = 100

    @model_validator(mode="after")
    def _check_seeds(self) -> Self:
        if isinstance(self.topics, int) and self.topics < len(self.seed_words):
            raise ValueError(
                f"seed_words names {len(self.seed_words)} topics, but topics = {self.topics}. "
                "Ask for more topics."
            )
        # A saved pipeline's config holds the names as keys.
        if unsafe := [name for name in self.seed_words if not _CONFIG_KEY.fullmatch(name)]:
            raise ValueError(
                f'seed_words cannot name a topic "{unsafe[0]}". Start with a letter or digit and '
                "leave out : and =. You can rename the topic freely after training."
            )
        return self


class TopicSpec(ComponentSpec):
    """The topic tagger's options. Those that users set most stand outside `settings`."""

    component: ClassVar[str] = "topic_tagger"

    topics: int | str | None = None
    model: Literal["lda", "clusters"] = "lda"
    base_model: str | None = None
    """The encoder of "clusters": a name on the Hugging Face hub, or a folder."""
    seed_words: dict[str, list[str]] = EMPTY
    settings: dict[str, Any] = EMPTY
    seed: NonNegativeInt = 0

    def portable_options(self) -> dict[str, Any]:
        """See `ComponentSpec.portable_options`."""
        return portable_base_model(self.base_model)

    def all_settings(self) -> TopicSettings:
        """`settings`, with `topics` and `seed_words`."""
        outer = {"topics": self.topics, "seed_words": self.seed_words}
        return TopicSettings.parse(outer | self.settings)

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        self.all_settings()
        if self.base_model and self.model == "lda":
            raise ValueError('LDA has no use for a base_model. Set model to "clusters".')
        return self
