"""A batch of texts, which tokenizes itself once for all who read it."""

from collections.abc import Sequence

import numpy as np

from gistline.errors import GistlineError
from gistline.text.placeholders import MASKED, masked_ends
from gistline.text.tokens import Tokens, token_spans, tokenize


class Batch:
    """Raw texts. `pipeline.docs.DocBatch` offers the same streams from spaCy Docs."""

    is_compact = False
    """Whether it keeps its tokens in the compact form of `tokenize`."""

    def __init__(self, texts: Sequence[str], remember: bool = True) -> None:
        self._texts = texts
        self._remember = remember
        self._streams: dict[str, Tokens] = {}

    def __len__(self) -> int:
        return len(self._texts)

    @property
    def texts(self) -> Sequence[str]:
        """The texts as they were given."""
        return self._texts

    def tokens(self, stream: str) -> Tokens:
        """The texts cut by one of `WORD_RULES`, as "characters" or "runs", or Docs' "lemmas".

        "masked words" and the like have placeholders for links, addresses and long numbers.
        """
        tokens = self._streams.get(stream) or self._tokenize(stream)
        if self._remember:
            self._streams[stream] = tokens
        return tokens

    def spans(self, stream: str) -> tuple[np.ndarray, np.ndarray]:
        """The character offsets of each token, in a batch of one text."""
        starts, ends = self._spans(stream.removeprefix(MASKED))
        if stream.startswith(MASKED):
            ends = masked_ends(self.tokens(stream).keys, ends)
        return starts, ends

    def _spans(self, stream: str) -> tuple[np.ndarray, np.ndarray]:
        return token_spans(self.texts[0], stream)

    def _tokenize(self, stream: str) -> Tokens:
        if stream.removeprefix(MASKED) == "lemmas":
            raise GistlineError(
                "This component was trained on lemmas by part of speech, so it needs a tagger "
                'and a lemma_normalizer with mode = "pos" before it in the pipeline.'
            )
        return tokenize(self.texts, stream, self.is_compact)
