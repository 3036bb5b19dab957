"""Statuses, signals and timeouts, and what is left of a job afterwards."""

import os
import signal

import pytest
from launching import all_gone, finish, read_lines, refused, started, state_of, wait_until

from harness import OSHRUN, oshrun, run, succeeded

# Each PE reports itself, a child, and a grandchild that has left both its session and its parent.
FAMILY = """trap "" TERM; sleep 60 & child=$!
echo $$ $child $(setsid sleep 60 >/dev/null 2>&1 & echo $!); wait"""


def pids_of(job, pes):
    return [int(word) for line in read_lines(job, pes) for word in line.split()]


def on_pe(pe, action):
    return ["sh", "-c", f"if [ $PMIX_RANK = {pe} ]; then {action}; else exec sleep 60; fi"]


def test_nonzero_exit_ends_the_job():
    refused(oshrun(3, *on_pe(2, "exit 3"), timeout=30), 3, "PE 2 exited with status 3")


def test_killed_pe_ends_the_job():
    refused(oshrun(3, *on_pe(1, "kill -9 $$"), timeout=30), 137, "PE 1 was killed by signal 9")


def test_first_failure_wins_and_others_may_have_their_say():
    line = "trap 'echo told; exit 9' TERM; sleep 60 & echo $((PMIX_RANK * $$)); wait"
    with started("-np", 2, "sh", "-c", line) as job:
        os.kill(max(pids_of(job, 2)), signal.SIGUSR1)
        status, out, err = finish(job)
    assert (status, out, len(err.splitlines())) == (128 + signal.SIGUSR1, "told\n", 1)


def test_timeout_kills_pes_that_ignore_sigterm():
    result = oshrun(2, "--timeout", "0.2s", "sh", "-c", FAMILY, timeout=30)
    assert result.returncode == 124
    assert result.stderr.splitlines() == [
        "oshrun: the job was still running after 0.2 s (--timeout)",
        "oshrun: PEs 0-1 have not called shmem_init",
    ]
    assert all_gone(result.stdout.split())


@pytest.mark.parametrize("name", ["HUP", "INT", "TERM", "USR1", "USR2"])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_signal_reaches_each_pe_once(name, send):
    # SIGALRM is forwarded after any second copy of the first signal would have been.
    code = f"""
import os, signal
wanted = {{signal.SIG{name}, signal.SIGALRM}}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("up", flush=True)
while signal.sigwait(wanted) != signal.SIGALRM:
    print("caught", flush=True)
os._exit(0)"""
    restore = lambda: signal.signal(signal.Signals[f"SIG{name}"], signal.SIG_DFL)  # noqa: E731
    with started("-np", 2, "/usr/bin/python3", "-Sc", code, preexec_fn=restore) as job:
        read_lines(job, 2)
        send(job.pid, signal.Signals[f"SIG{name}"])
        assert read_lines(job, 2) == ["caught"] * 2
        job.send_signal(signal.SIGALRM)
        assert finish(job) == (0, "", "")


@pytest.mark.parametrize("line", ["echo $$; exec sleep 60", FAMILY], ids=["obeyed", "ignored"])
def test_sigterm_ends_the_job(line):
    with started("-np", 2, "sh", "-c", line) as job:
        pids = pids_of(job, 2)
        job.terminate()
        assert finish(job) == (143, "", "")
    assert all_gone(pids)


def test_job_stops_and_continues_with_oshrun():
    # A group whose parent is in another session is not allowed to stop.
    own_group = {"start_new_session": False, "preexec_fn": os.setpgrp}
    with started("-np", 2, "sh", "-c", "echo $$; exec sleep 60", **own_group) as job:
        pids = [job.pid, *pids_of(job, 2)]
        job.send_signal(signal.SIGTSTP)
        wait_until(lambda: all(state_of(pid) == "T" for pid in pids))
        job.send_signal(signal.SIGCONT)
        wait_until(lambda: all(state_of(pid) == "S" for pid in pids))


@pytest.mark.parametrize("victim", ["oshrun", "stopped oshrun", "supervisor"])
def test_nothing_survives_kill_9(tmp_path, victim):
    line = f"echo $PPID; {FAMILY}"
    with started("-np", 1, "--tag-output", "sh", "-c", line, env={"TMPDIR": str(tmp_path)}) as job:
        pids = [int(word) for row in read_lines(job, 2) for word in row.split()[1:]]
        if victim == "stopped oshrun":
            os.killpg(job.pid, signal.SIGSTOP)
        os.kill(pids[0] if victim == "supervisor" else job.pid, signal.SIGKILL)
        wait_until(lambda: all_gone(pids))
        assert finish(job)[0] == (137 if victim == "supervisor" else -9)
    assert len(pids) == 4 and not list(tmp_path.iterdir())


def test_background_processes_finish_their_output_but_do_not_outlive_the_job():
    line = "sleep 60 & echo $!; (sleep 0.05; echo 0) &"
    words = succeeded(oshrun(2, "sh", "-c", line, timeout=30)).stdout.split()
    assert words.count("0") == 2
    assert all_gone(words)


def test_status_survives_a_caller_that_ignores_sigchld():
    line = """trap "" CHLD; exec "$0" -np 1 sh -c 'exit 5'"""
    assert run(["bash", "-c", line, OSHRUN], timeout=30).returncode == 5
