"""What the components add to Docs and tokens. All of it is plain data, so it can be serialized."""

from spacy.tokens import Doc, Token

from gistline.errors import GistlineError

STOP_MASK = "gistline.stop_mask"
"""The key in `doc.user_data` of one byte a token. Setting an extension a token is far slower."""
TOKEN_COUNT = "gistline.token_count"
"""A key in `doc.user_data`, under which Gistline's tokenizer notes how many tokens it made."""
FAMILIARITY = "gistline.familiarity"
"""The key in `doc.user_data` of how much the text is like the classifier's training texts."""


def register_extensions() -> None:
    """Add `token._.is_filtered` and the Doc's `doubt`, `topics` and `topic`, if missing."""
    if not Token.has_extension("is_filtered"):
        Token.set_extension("is_filtered", getter=_is_filtered)
    for name in ("doubt", "topics", "topic"):
        if not Doc.has_extension(name):
            Doc.set_extension(name, default=None)


def has_gistline_tokens(doc: Doc) -> bool:
    """Whether Gistline's tokenizer made `doc`, and nothing has retokenized it since."""
    return doc.user_data.get(TOKEN_COUNT) == len(doc)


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
