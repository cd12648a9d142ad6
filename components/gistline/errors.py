"""The one exception that Gistline raises for a problem that its user can fix."""


class GistlineError(ValueError):
    """Says where the problem is, what was found and what to do about it.

    The command line prints the message alone, with no traceback.
    """
