"""API behaviour that needs a setting, shows in the output, or holds on one machine only."""

import re
from pathlib import Path

import pytest

from api.programs import HUGE, PARTITIONS, PROGRAMS, Program
from harness import SOURCE, run, succeeded

GIB = 1 << 30


def test_every_program_is_in_the_list():
    folder = SOURCE / "tests/api"
    sources = {source.stem for pattern in ("*.c", "*.cpp") for source in folder.glob(pattern)}
    assert sources == {program.name for program in (*PROGRAMS, HUGE)}


def test_a_program_with_no_launcher_is_a_job_of_one_pe():
    result = succeeded(run([Program("lifecycle").path()]))
    assert re.fullmatch(r"PE 0 passed \d+ checks\n", result.stdout)


def test_global_exit_ends_pes_that_wait():
    result = Program("lifecycle", ("global-exit",)).run(3)
    assert result.returncode == 7, result.stderr
    assert "FAILED" not in result.stderr


def test_a_gibibyte_fits_with_no_setting():
    Program("heap", ("gibibyte",)).check(3)


def test_rounded_sums_are_the_same_in_every_run():
    outputs = [Program("rounding").check(5).stdout for _ in range(3)]
    assert len({re.search(r"^digest \w+$", out, re.MULTILINE)[0] for out in outputs}) == 1


def test_a_fallback_draws_one_warning_for_the_team():
    result = Program("space_create", ("fallback",)).check(4, warnings=1)
    assert "hbm" in result.stderr.lower()


def test_an_unset_partition_draws_one_warning_that_names_the_variable():
    result = Program("partitions", ("unset",), PARTITIONS).check(3, warnings=1)
    assert "SHMEM_SYMMETRIC_PARTITION9" in result.stderr


def partitions(*ids):
    return {f"SHMEM_SYMMETRIC_PARTITION{id}": "size=64K" for id in ids}


@pytest.mark.parametrize(("defined", "used"), [((0,), 0), ((1,), 1), ((0, 1), 0), ((1, 2), 1)])
def test_shmem_malloc_uses_partition_0_or_else_1(defined, used):
    Program("partitions", ("default", str(used)), partitions(*defined)).check(2)


def test_all_partitions_at_once():
    Program("partitions", ("all",), partitions(*range(128))).check(3)


def available_memory():
    """What the machine has free, or less where a container's limit says so."""
    meminfo = Path("/proc/meminfo").read_text()
    available = int(re.search(r"MemAvailable:\s*(\d+) kB", meminfo)[1]) * 1024
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        limit = Path("/sys/fs/cgroup", name)
        if limit.exists() and limit.read_text().strip().isdigit():
            available = min(available, int(limit.read_text()))
    return available


def test_transfers_beyond_4_gib():
    available = available_memory()
    if available < 10 * GIB:
        pytest.skip(f"needs 10 GiB of free memory, and there are {available / GIB:.1f}")
    HUGE.check(2, timeout=300)
