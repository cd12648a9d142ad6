import subprocess
import sys

import pytest

from gistline.workflow.storage import save_pipeline


@pytest.fixture(scope="session")
def saved(nlp, tmp_path_factory):
    """The folder of the `nlp` fixture. Tests copy it before they change it."""
    folder = tmp_path_factory.mktemp("ship") / "a saved model"
    save_pipeline(nlp, folder)
    return folder


@pytest.fixture(scope="session")
def command():
    """Runs `gistline` in a process of its own."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "gistline", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, timeout=300, **options)

    return run
