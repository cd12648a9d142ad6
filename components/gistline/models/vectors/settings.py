"""The options of word vectors."""

from typing import Literal

from pydantic import Field, PositiveInt

from gistline.options import Options
from gistline.text.view import View, Wording


class VectorSettings(Options):
    """Each option is described in docs/models.md. None means that the corpus decides."""

    max_words: PositiveInt = 50_000
    drop_stop_words: bool = False
    only_words: bool = False

    method: Literal["skipgram", "cbow"] = "skipgram"
    dimensions: int = Field(300, ge=2, le=4096)
    window: PositiveInt = 10
    min_count: PositiveInt | None = None
    passes: PositiveInt | None = None
    threads: PositiveInt | None = None

    def view(self, wording: Wording) -> View:
        return View(wording, drop_stop_words=self.drop_stop_words, only_words=self.only_words)
