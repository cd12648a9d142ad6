"""The exceptions that Gistline raises for a problem that its user can fix."""


class GistlineError(ValueError):
    """Says where the problem is, what was found and what to do about it.

    The command line prints the message alone, with no traceback.
    """


class MissingPart(GistlineError):
    """A saved model is sound, but a library or other part that it needs is not there."""


def brief_cause(cause: object) -> str:
    """What another library's error says, on one short line, to stand inside a message."""
    return " ".join(str(cause).split())[:160].rstrip(".") or type(cause).__name__
