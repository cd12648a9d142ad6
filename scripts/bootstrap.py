"""Sets Gistline up in .venv and runs it or its checks. It needs nothing but Python.

python3 scripts/bootstrap.py run [--vars.data FILE ...]
python3 scripts/bootstrap.py test [PYTEST OPTIONS]
"""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / "python"


def run(options: list[str]) -> None:
    install("--editable", ".")
    call(PYTHON, "-m", "spacy", "project", "run", "all", ".", *options)


def test(options: list[str]) -> None:
    install("--constraint", "constraints.txt", "--editable", ".[test]")
    call(PYTHON, "-m", "ruff", "check")
    call(PYTHON, "-m", "ruff", "format", "--check")
    call(PYTHON, "-m", "mypy")
    call(PROGRAMS / "lint-imports")
    call(PYTHON, "-m", "pytest", "--numprocesses", "2", *options)


def install(*arguments: str) -> None:
    # pip is the last thing that venv writes, so this also mends an interrupted attempt.
    if not any(PROGRAMS.glob("pip*")):
        call(sys.executable, "-m", "venv", ENVIRONMENT)
    call(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments)


def call(program: Path | str, *arguments: Path | str) -> None:
    """Run one step, and stop with its exit status if it fails."""
    print("$", Path(program).name, *arguments, flush=True)
    if status := subprocess.run([program, *arguments], cwd=ROOT, check=False).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["run", "test"])
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed on to spaCy or pytest")
    given = parser.parse_args()
    try:
        {"run": run, "test": test}[given.job](given.options)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
