"""The library as built, on QEMU's oldest x86-64: SSE2, and no later instruction."""

import platform
import shutil
import signal

import pytest

from harness import BUILD, OSHRUN, SOURCE, run, succeeded

OLDEST = ["qemu-x86_64", "-cpu", "Opteron_G1"]

pytestmark = [
    pytest.mark.skipif(platform.machine() != "x86_64", reason="this machine is not an x86-64"),
    pytest.mark.skipif(not shutil.which(OLDEST[0]), reason="qemu-user is not installed"),
]


def test_the_emulator_refuses_newer_instructions(tmp_path):
    source = SOURCE / "tests/portability/programs/newer.c"
    succeeded(run(["cc", source, "-o", tmp_path / "newer"]))
    assert run([*OLDEST, tmp_path / "newer"], cwd=tmp_path).returncode == -signal.SIGILL


@pytest.mark.parametrize("name", ["rma", "atomics", "batching", "collective_sizes"])
def test_the_api(name):
    job = [OSHRUN, "-np", 2, *OLDEST, BUILD / "tests/api" / name]
    result = succeeded(run(job, env={"STRATA_TEST_SCALE": "0.01"}, timeout=600))
    assert result.stdout.count(" passed ") == 2


def test_the_cache_instructions_of_pools():
    result = succeeded(run([*OLDEST, BUILD / "tests/unit/unit"], env={"CK_RUN_SUITE": "pool"}))
    assert "100%" in result.stdout and "Checks: 0" not in result.stdout
