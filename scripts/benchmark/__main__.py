"""Runs every benchmark, each in a process of its own: `python scripts/benchmark DATA`."""

import argparse
import subprocess
import sys
from pathlib import Path

SCRIPTS = (
    "accuracy",
    "intervals",
    "speed",
    "topics",
    "report",
    "scale",
    "paths",
    "service",
    "jobs",
    "neural",
    "encoder",
    "loop",
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="the corpora, as docs/benchmarks.md lays them out")
parser.add_argument(
    "--neural-python",
    default=sys.executable,
    help="an interpreter with the neural extra; the others start sooner in one without torch",
)
arguments = parser.parse_args()
failed = []
for script in SCRIPTS:
    print(f"\n# {script}", flush=True)
    python = arguments.neural_python if script in ("neural", "encoder") else sys.executable
    command = [python, Path(__file__).with_name(f"{script}.py"), arguments.data]
    if subprocess.run(command, check=False).returncode:
        failed.append(script)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
