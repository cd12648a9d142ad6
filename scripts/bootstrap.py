"""Sets Gistline up in .venv and runs it or its checks. It needs nothing but Python.

python3 scripts/bootstrap.py run [--vars.data FILE ...]
python3 scripts/bootstrap.py test [PYTEST OPTIONS]
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / "python"


def run(options: list[str]) -> None:
    """Install Gistline and run the project's `all` workflow."""
    options = escaped_variables(options)
    install("--editable", ".")
    call(PYTHON, "-m", "spacy", "project", "run", "all", ".", *options)


def escaped_variables(options: list[str]) -> list[str]:
    """`options`, with each `--vars` value written so that its command receives it as typed."""
    escaped, rest = [], list(options)
    while rest:
        option = rest.pop(0)
        name, equals, value = option.partition("=")
        has_value = equals or (rest and not rest[0].startswith("--"))
        if not (name.startswith("--vars.") and has_value):
            escaped.append(option)
            continue
        value = value if equals else rest.pop(0)
        if "${" in value:
            sys.exit(f"Error: spaCy reads the ${{ in {name} {value} as a variable. Rename it.")
        # Commands hold values in double quotes. Except on Windows, a backslash escapes there.
        in_command = value if sys.platform == "win32" else re.sub(r'["\\]', r"\\\g<0>", value)
        escaped += [name, as_override(in_command)]
        if name == "--vars.data":
            escaped += ["--vars.data_path", as_override(value)]
    return escaped


def as_override(value: str) -> str:
    """`value` in JSON twice: spaCy decodes the option, and again after substituting it."""
    pasted = json.dumps(value, ensure_ascii=False)[1:-1].replace("$", r"\u0024")
    return json.dumps(pasted, ensure_ascii=False)


def test(options: list[str]) -> None:
    """Install the test tools, and run the linters, the type checker and pytest."""
    install("--constraint", "constraints.txt", "--editable", ".[test]")
    call(PYTHON, "-m", "ruff", "check")
    call(PYTHON, "-m", "ruff", "format", "--check")
    call(PYTHON, "-m", "mypy")
    call(PROGRAMS / "lint-imports")
    # The two test processes fill two cores, and spare threads of torch or BLAS would only spin.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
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
