"""How jobs of real OpenSHMEM programs end."""

import os
import shutil
from pathlib import Path

import pytest
from launching import all_gone, finish, read_lines, started, wait_until

from harness import oshrun, succeeded


@pytest.fixture
def ending(program):
    return program("launch_ending.c")


@pytest.mark.parametrize(
    ("how", "status", "cause"),
    [
        ("crash", 139, "signal 11"),
        ("kill", 137, "signal 9"),
        ("return 3", 3, "shmem_finalize"),
        ("_exit 3", 3, "shmem_finalize"),
        ("_exit 0", 1, "shmem_finalize"),
    ],
)
def test_pe_that_dies_ends_the_job_with_one_message(ending, how, status, cause):
    result = oshrun(3, ending, *how.split(), timeout=30)
    assert result.returncode == status
    [message] = result.stderr.splitlines()
    assert "PE 2" in message and cause in message
    assert all_gone(result.stdout.split())


def test_pe_that_returns_0_while_others_wait_ends_the_job(ending):
    result = oshrun(3, ending, "return", 0, timeout=30)
    assert result.returncode != 0
    assert "PE 2" in result.stderr


def test_death_is_noticed_under_a_wrapper_that_carries_on(ending):
    result = oshrun(2, "sh", "-c", 'exec 2>&-; "$0" kill; sleep 60', ending, timeout=30)
    assert result.returncode == 1
    [message] = result.stderr.splitlines()
    assert "PE 1" in message and "wrapper" in message


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_gdb_restarts_a_lone_pe(ending):
    commands = ["-ex", "run crash", "-ex", "run finalize"]
    result = succeeded(oshrun(1, "gdb", "-nx", "-batch", *commands, ending, timeout=30))
    assert "SIGSEGV" in result.stdout and "exited normally" in result.stdout


def test_status_after_finalize_is_returned_and_disturbs_nobody(ending):
    result = oshrun(3, ending, "finalize", 3)
    assert (result.returncode, result.stdout.count("undisturbed"), result.stderr) == (3, 2, "")


@pytest.mark.parametrize("status", [0, 7])
def test_global_exit_is_silent_and_gives_its_status(ending, status):
    result = oshrun(3, ending, "global_exit", status, timeout=30)
    assert (result.returncode, len(result.stdout.split()), result.stderr) == (status, 3, "")
    assert all_gone(result.stdout.split())


def open_files(pid):
    """The named files that a process has open, or has mapped for sharing."""
    names = {os.readlink(entry) for entry in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [row.split(maxsplit=5) for row in Path(f"/proc/{pid}/maps").read_text().splitlines()]
    names |= {row[5] for row in rows if row[1] == "rw-s" and len(row) == 6}
    return {name for name in names if os.path.isabs(name) and os.path.isfile(name)}


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$0"; exit']], ids=["direct", "wrapped"])
def test_kill_9_of_oshrun_leaves_no_pe_and_no_file(ending, tmp_path, wrapper):
    with started("-np", 3, *wrapper, ending, env={"TMPDIR": str(tmp_path)}, cwd=tmp_path) as job:
        pids = read_lines(job, 3)
        assert not set().union(*map(open_files, pids))
        job.kill()
        wait_until(lambda: all_gone(pids))
        finish(job)
    assert not list(tmp_path.iterdir())


def test_leak_sanitizer_reports_the_programs_leaks_and_not_those_of_libpmix(program):
    leak = program("launch_leak.c", "-fsanitize=address")
    assert succeeded(oshrun(2, leak)).stderr == ""
    result = oshrun(2, leak, "text", env={"LSAN_OPTIONS": "exitcode=42"})
    assert result.returncode == 42
    assert "launch_leak.c" in result.stderr and "libpmix" not in result.stderr
