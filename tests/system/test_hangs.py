"""The report on a hung job, with oshrun as the launcher."""

import os
import re
import shutil
import signal

import pytest

from harness import OSHRUN, oshrun, run, succeeded
from system.hanging import ALIKE_EVERYWHERE, IN_BARRIER, at, build, clauses, hung, timeless
from system.launching import PATIENCE, on_terminal, read_until, wait_until


@pytest.fixture
def hang(program):
    return build(program)


def test_missed_barrier(hang):
    with hung(hang, "barrier", 4) as job:
        text = job.expect(*IN_BARRIER)
        assert text.startswith(f"oshrun: {IN_BARRIER[0]}\noshrun:   PEs 0-2 have waited ")
        with job.stopped(1):
            job.expect(
                f"PEs 0,2 wait in shmem_barrier_all {at('barrier')}",
                "PE 1 is stopped; PE 3 is outside the library",
                "PEs 0,2 have waited on SHMEM_TEAM_WORLD, where PE 3 has not arrived and PE 1 is "
                "stopped",
                f"PE 1 was last seen waiting in shmem_barrier_all {at('barrier')}",
            )
        wait_until(lambda: re.search(r"have waited [1-9]\d* s on", job.expect(*IN_BARRIER)))
        job.goes_on()


def test_variables_with_their_present_values(hang):
    with hung(hang, "variables", 4) as job:
        text = job.expect(
            f"PE 0 waits in shmem_int_wait_until {at('global')}",
            f"PE 1 waits in shmem_long_wait_until {at('heap')}",
            f"PE 2 waits in shmem_ulong_wait_until_any {at('any')}",
            "PE 3 is outside the library",
            "PE 0 has waited for flag to equal 1; it is -5",
            "PE 1 has waited for the word at offset 16 of the default heap to be at least 3; "
            "it is 2",
            "PE 2 has waited for flags+8 to differ from 0, or for 2 others; it is 0",
        )
        assert re.search(r"it is 2 \(address 0x[0-9a-f]+0010\)", text)
        job.goes_on()


def test_a_constant_is_named_like_any_variable(hang):
    with hung(hang, "constant", 1) as job:
        job.expect(
            f"PE 0 polls in shmem_long_test {at('constant')}",
            "PE 0 has waited for fixed to equal 1; it is 7",
        )
        job.goes_on()


@pytest.mark.parametrize("scenario", ALIKE_EVERYWHERE)
def test_report(hang, scenario):
    with hung(hang, scenario, 4) as job:
        job.expect(*ALIKE_EVERYWHERE[scenario])
        if scenario != "end":  # PE 0 has deserted
            job.goes_on()


def test_timeout_reports_before_it_ends_the_job(hang):
    expected = [
        f"PEs 0-1 wait in shmem_set_lock {at('deadlock')}",
        "PE 0 has waited for the lock second_lock, which PE 1 holds",
        "PE 1 has waited for the lock first_lock, which PE 0 holds",
    ]
    for seconds in (0.5, 4, PATIENCE):  # a slow machine may still be starting the job
        result = oshrun(2, "--timeout", seconds, hang, "deadlock", "never")
        first, *report = timeless(result.stderr)
        assert result.returncode == 124
        assert first == f"the job was still running after {seconds} s (--timeout)"
        if clauses(report) == expected:
            return
    pytest.fail(result.stderr)


def test_program_keeps_its_handler(hang):
    with hung(hang, "handler", 4) as job:
        job.expect(*IN_BARRIER)
        assert "the program's handler ran" in job.goes_on()


def test_ctrl_backslash_spares_pes_and_their_wrappers(hang, tmp_path):
    wrapper = ["sh", "-c", '"$0" "$@" && echo fine', hang, "init", tmp_path / "go"]
    with on_terminal("-np", 2, *wrapper) as (job, keyboard):
        for _ in range(2):
            read_until(keyboard, "is ready")
        os.write(keyboard, b"\x1c")
        read_until(keyboard, "not called shmem_init\r\n")
        (tmp_path / "go").touch()
        assert "oshrun" not in read_until(keyboard, "fine\r\nfine\r\n")
        assert job.wait(PATIENCE) == 0


def test_job_in_the_background_of_a_script_can_be_asked(hang):
    """A shell starts such a job with SIGQUIT ignored."""
    with hung(
        hang, "init", 4, preexec_fn=lambda: signal.signal(signal.SIGQUIT, signal.SIG_IGN)
    ) as job:
        job.expect(*ALIKE_EVERYWHERE["init"])


def test_names_survive_a_rebuild_and_stay_text(hang, tmp_path):
    copy = shutil.copy(hang, tmp_path / "my \x1b[31m app")
    with hung(copy, "barrier", 4) as job:
        job.expect(*IN_BARRIER)
        os.unlink(copy)
        shutil.copy("/bin/true", copy)
        job.expect(*IN_BARRIER)
    succeeded(run(["strip", "-o", copy, hang]))
    with hung(copy, "deadlock", 2) as job:
        wait_until(lambda: job.job.send_signal(signal.SIGQUIT) or "holds" in job.errors())
        assert re.search(r"wait in shmem_set_lock \(my \?\[31m app\+0x\w+\)", job.errors())
        assert re.search(r"for the lock my \?\[31m app\+0x\w+, which", job.errors())


def test_job_runs_without_boards_and_says_so():
    line = 'ulimit -f 1; exec "$0" -np 2 --timeout 0.1 sleep 60'
    result = run(["sh", "-c", line, OSHRUN])
    assert result.returncode == 124 and "raise ulimit -f" in result.stderr
