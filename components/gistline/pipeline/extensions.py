"""What the components add to Docs and tokens. All of it is plain data, so it can be serialized."""

from spacy.tokens import Doc, Token

from gistline.errors import GistlineError

STOP_MASK = "gistline.stop_mask"
"""The key in `doc.user_data` of one byte a token. Setting an extension a token is far slower."""
WHOLE_MARKUP = "gistline.whole_markup"
"""A key in `doc.user_data`, by which Gistline's tokenizer says that it cut no markup apart."""
KNOWN_SHARE = "gistline.known_share"
"""The key in `doc.user_data` of the share of the text's words that the classifier knows."""


def register_extensions() -> None:
    if not Token.has_extension("is_filtered"):
        Token.set_extension("is_filtered", getter=_is_filtered)
    for name in ("topics", "topic"):
        if not Doc.has_extension(name):
            Doc.set_extension(name, default=None)


def set_extension(doc: Doc, name: str, value: object) -> None:
    """`doc._.set(name, value)`, without the cost of building `doc._`."""
    doc.user_data["._.", name, None, None] = value  # type: ignore[index]


def _is_filtered(token: Token) -> bool:
    mask = token.doc.user_data.get(STOP_MASK)
    if mask is not None and len(mask) != len(token.doc):
        raise GistlineError(
            "This Doc was cut or retokenized after stopword_filter ran. Run the filter again."
        )
    return mask is not None and bool(mask[token.i])
