"""How the page, its charts and its findings write a share, a passage and a name."""

_STRAIGHT_QUOTES = str.maketrans("“”", '""')


def percent(share: float, decimals: int = 1) -> str:
    """Rounding never turns "nearly all" into 100%."""
    return f"{share if share >= 1 else min(share, 1 - 0.01 / 10**decimals):.{decimals}%}"


def excerpt(text: str, length: int) -> str:
    """The start of `text`, on one line."""
    line = " ".join(text[: 4 * length].split())
    if len(line) <= length:
        return line
    last_space = line.rfind(" ", length * 9 // 10, length + 1)
    return f"{line[: last_space if last_space > 0 else length]}…"


def quoted(name: str) -> str:
    """A user's name in curly quotes, by which the page finds it again in a sentence."""
    return f"“{excerpt(name, 60).translate(_STRAIGHT_QUOTES)}”"
