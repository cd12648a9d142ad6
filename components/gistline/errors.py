"""The exceptions that Gistline raises for a problem that its user can fix."""


class GistlineError(ValueError):
    """Says where the problem is, what was found and what to do about it.

    The command line prints the message alone, with no traceback.
    """


class MissingPart(GistlineError):
    """A saved model is sound, but a library or other part that it needs is not there."""
