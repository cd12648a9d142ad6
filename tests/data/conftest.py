"""One small labelled table, and a way to save files for the readers."""

import pytest


@pytest.fixture
def reviews():
    """Eight (text, label) pairs. The last four have no quotes, separators or accents."""
    return [
        ("The café was lovely, and the staff were kind.", "pos"),
        ('They said "never again", and left.', "neg"),
        ("Cold soup; slow service", "neg"),
        ("It's a naïve but charming place", "pos"),
        ("Best noodles in the whole town", "pos"),
        ("Would not go back at all", "neg"),
        ("Great view from the terrace", "pos"),
        ("The bill was wrong twice", "neg"),
    ]


@pytest.fixture
def save(tmp_path):
    """A function that writes text or bytes under the temporary folder and gives the path."""

    def save_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save_file
