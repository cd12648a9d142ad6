"""The options of word vectors."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveInt

from gistline.models.spec import EMPTY, ClassifierSpec
from gistline.options import Options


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


class VectorSpec(ClassifierSpec):
    """A classifier over word vectors."""

    component: ClassVar[str] = "vector_textcat"
    implementation: ClassVar[str] = "gistline.models.vectors.model:VectorClassifier"

    vectors: str | None = None
    """A file of vectors, or a pipeline that has some. By default they are trained."""
    word2vec: VectorSettings = EMPTY

    def portable_options(self) -> dict[str, Any]:
        return {"vectors": self.vectors and Path(self.vectors).name}
