"""The report on a hung job under other launchers: mocks, and mpirun on this machine."""

import os
import shutil
import signal
import socket
import time

import pytest

from system.hanging import IN_BARRIER, at, build, hung
from system.launching import finish, read_lines, script, started

MARK = "\\036strata-sighting-1"
OUTSIDE, IN_WAIT = 5, 0


def sighting(pe, plight, where="", what="", members=""):
    """A node's line about a PE, for printf."""
    fields = [MARK, 1, pe, plight, 7, int(bool(members)), 0, 0, 0, where, what, members, ".\\n"]
    return "\\t".join(map(str, fields))


WAITER = sighting(0, IN_WAIT, "shmem_sync (a.c:1)", "on it", "0-1")
REPORT = (
    "oshrun: PE 0 waits in shmem_sync (a.c:1); PE 1 is outside the library\n"
    "oshrun:   PE 0 has waited 7 s on it, where PE 1 has not arrived\n"
)


def mock(folder, answer, name="mock"):
    """A launcher that answers SIGURG, and ends at SIGTERM."""
    answer = script(folder / "answer", answer)
    text = f"trap '{answer} >&2' URG; trap 'exit 9' TERM; echo $$; while :; do sleep 0.05; done"
    return {"SHMEM_LAUNCHER": str(script(folder / name, text))}


def test_answers_are_merged_and_other_errors_pass(tmp_path):
    half = len(MARK) // 2
    answer = f"""printf 'a \\036 b\\n[1,0]<stderr>:{WAITER}{WAITER}{MARK}\\tdamaged\\n'
        printf '{sighting(7, OUTSIDE)}progress {MARK[:half]}'; sleep 0.1
        printf -- '{sighting(1, OUTSIDE)[half:]}'"""
    with started("--host", "a,b", "app", env=mock(tmp_path, answer)) as job:
        read_lines(job, 1)
        job.send_signal(signal.SIGQUIT)
        errors = "".join(job.stderr.readline().decode() for _ in range(4))
        assert errors == f"a \x1e b\nprogress \n{REPORT}"
        job.terminate()
        assert finish(job) == (9, "", "")


def slurm(folder, started_at):
    """Mocks of srun, of scontrol, which shows its step among others, and of scancel."""
    env = mock(folder, f"printf '0: {WAITER}1: {sighting(1, OUTSIDE)}'", "srun")
    host = socket.gethostname()
    srun = folder / "srun"
    srun.write_text(srun.read_text().replace("echo $$", f"echo $$ >{folder}/pid"))
    step = f"StartTime={started_at} Name=app SrunHost:Pid"
    script(
        folder / "scontrol",
        f"""[ -s {folder}/pid ] && [ "$SLURM_TIME_FORMAT" = %s ] || exit
        echo "StepId=8.1 {step}={host}:$(cat {folder}/pid)"
        echo "StepId=8.2 {step}=elsewhere:$(cat {folder}/pid)"
        echo "StepId=8.3 {step}={host}:{os.getpid()}" """,
    )
    script(folder / "scancel", f'[ "$*" = "--signal=URG 8.1" ] && kill -URG $(cat {folder}/pid)')
    return env | {"PATH": f"{folder}:{os.environ['PATH']}"}


def test_timeout_under_slurm_counts_from_the_start_of_the_step(tmp_path):
    start = int(time.time()) + 1
    with started("--host", "a,b", "--timeout", 0.5, "app", env=slurm(tmp_path, start)) as job:
        result = finish(job)
    assert time.time() >= start + 0.5
    assert result == (
        124,
        "",
        f"oshrun: the job was still running after 0.5 s (--timeout)\n{REPORT}",
    )


def test_job_in_slurms_queue(tmp_path):
    env = slurm(tmp_path, 0)
    script(tmp_path / "scontrol", "true")
    script(tmp_path / "srun", "echo queued; exec sleep 60")
    with started("--host", "a", "app", env=env) as job:
        read_lines(job, 1)
        job.send_signal(signal.SIGQUIT)
        assert b"may still be in the queue" in job.stderr.readline()


@pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="Open MPI is not installed")
def test_mpirun_on_this_machine(program, tmp_path):
    env = {"SHMEM_LAUNCHER": "mpirun.openmpi --mca oob_tcp_if_include lo", "TMPDIR": str(tmp_path)}
    options = ["--host", "localhost:4", "--bind-to", "none"]
    with hung(build(program), "handler", 4, *options, env=env) as job:
        job.expect(*IN_BARRIER)
        assert "\x1e" not in job.errors()

        # Any PE answers for its node, as it would with no oshrun.
        with job.stopped(3):
            job.expect(
                f"PEs 0-2 wait in shmem_barrier_all {at('barrier')}; PE 3 is stopped",
                "PEs 0-2 have waited on SHMEM_TEAM_WORLD, where PE 3 is stopped",
                ask=lambda: [os.kill(job.pids[pe], signal.SIGQUIT) for pe in (0, 1, 2)],
                speaker="strata",
                ignoring="last seen",
            )
        assert "the program's handler ran" in job.goes_on()
