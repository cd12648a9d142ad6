import os
import subprocess
import sys

import pytest

# A host with 64 cores, whose cgroup file for the CPU quota is replaced by the file in argv[1].
IN_A_CONTAINER = """
import builtins, os, sys

def redirected(function):
    def call(path, *arguments, **options):
        is_quota = path == "/sys/fs/cgroup/cpu.max"
        return function(sys.argv[1] if is_quota else path, *arguments, **options)
    return call

builtins.open, os.path.exists = redirected(open), redirected(os.path.exists)
os.cpu_count, os.sched_getaffinity = lambda: 64, lambda _: set(range(64))

from gistline.native.threads import in_parallel, thread_count

in_parallel(str, ["one item"])
assert "joblib" not in sys.modules
first = thread_count()
open(sys.argv[1], "w").write("100000 100000")
assert thread_count() == first
print(first)
"""


@pytest.mark.parametrize(
    ("quota", "setting", "expected"),
    [("250000", None, 3), ("max", None, 64), ("250000", "2", 2), ("250000", "8", 8)],
)
def test_threads_follow_the_cpu_quota_unless_they_are_set(tmp_path, quota, setting, expected):
    (tmp_path / "cpu.max").write_text(f"{quota} 100000\n")
    limits = ("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
    environment = {name: value for name, value in os.environ.items() if name not in limits}
    environment |= {"NUMBA_NUM_THREADS": setting} if setting else {}
    command = [sys.executable, "-c", IN_A_CONTAINER, tmp_path / "cpu.max"]
    assert int(subprocess.check_output(command, env=environment)) == expected
