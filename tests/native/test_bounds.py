import os
import subprocess
import sys

from commands import ROOT

KERNEL_TESTS = [
    "tests/native/test_kernels.py",
    "tests/native/test_lane_bounds.py",
    "tests/text/test_tokens.py",
    "tests/encoder/test_kernels.py",
    "tests/features",
    "tests/classify/test_learners.py",
    "tests/topics/test_measures.py",
]


def test_the_kernels_pass_their_tests_with_bounds_checked(tmp_path):
    # A cache of its own, or numba would load kernels that were compiled without the checks.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *KERNEL_TESTS]
    finished = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout
