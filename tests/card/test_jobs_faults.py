"""Jobs whose link, PE or simulator dies: each ends with one message, and leaves nothing behind."""

import contextlib
import os
import re
import signal
import socket
import time
from pathlib import Path

import pytest

from card.jobs import FPGA, complaints, counters_of, on_cards, open_queues, running
from harness import needs_simulator, oshrun
from system.launching import all_gone, finish, read_lines, state_of, wait_until

pytestmark = needs_simulator


@pytest.fixture
def card_job(program):
    return program("card_job.c")


def silent_peers(errors):
    """{reporter: the PE that it names}, from messages of the form that oshrun knows."""
    form = (
        rf"strata: PE (\d): PE (\d) on {re.escape(socket.gethostname())} has not answered for 2 "
        "seconds; check that host and the network.*"
    )
    found = [re.fullmatch(form, line) for line in complaints(errors)]
    assert found and all(found), errors
    return {int(match[1]): int(match[2]) for match in found}


@pytest.mark.parametrize("frames", [0, 400])
def test_a_dead_link_ends_the_job_and_names_the_peer(card_job, frames):
    env = {"SHMEM_FPGA_FAULTS": f"cut={frames}:link=1", "SHMEM_PEER_TIMEOUT": "2"}
    began = time.monotonic()
    result = on_cards(4, card_job, "stream", nodes=2, env=env)
    assert result.returncode == 1
    assert time.monotonic() - began >= 2
    for reporter, named in silent_peers(result.stderr).items():
        assert named == (2 if reporter < 2 else 0)


def test_a_dead_link_ends_the_job_although_others_keep_the_cards_busy(card_job):
    env = {"SHMEM_FPGA_FAULTS": "cut=1500:link=2", "SHMEM_PEER_TIMEOUT": "2"}
    result = oshrun(3, *FPGA, card_job, "flood", env=env, timeout=60)
    assert result.returncode == 1
    assert all(2 in pair for pair in silent_peers(result.stderr).items())


def test_a_link_that_dies_while_all_pes_compute_is_noticed(card_job):
    with running(2, card_job, "compute") as job:
        time.sleep(0.5)
        frames = counters_of(job)["frames_sent"]
    env = {"SHMEM_FPGA_FAULTS": f"cut={frames + 4}", "SHMEM_PEER_TIMEOUT": "2"}
    result = on_cards(2, card_job, "compute", env=env)
    assert result.returncode == 1 and len(result.stdout.splitlines()) == 2
    assert all(named == 1 - pe for pe, named in silent_peers(result.stderr).items())


def test_a_stopped_pe_is_still_served(card_job):
    with running(2, card_job, "fence") as job:
        os.kill(job.pes[1], signal.SIGSTOP)
        wait_until(lambda: state_of(job.pes[1]) == "T")
        job.launcher.stdin.write(b"100\n")
        assert read_lines(job.launcher, 2) == ["fenced", "read back"]
        os.kill(job.pes[1], signal.SIGCONT)
        assert finish(job.launcher)[0] == 0


def sockets_of(job):
    return [
        line
        for line in Path("/proc/net/unix").read_text().splitlines()
        if f"@strata-cardsim.{os.geteuid()}.{job.pes[0]}." in line
    ]


@pytest.mark.parametrize("victim", ["first PE", "last PE", "all PEs", "oshrun", "simulator"])
def test_kill_9_in_mid_transfer_leaves_nothing(card_job, tmp_path, victim):
    with running(4, card_job, "stream", nodes=2, env={"TMPDIR": str(tmp_path)}) as job:
        assert sockets_of(job)
        victims = {
            "first PE": job.pes[:1],
            "last PE": job.pes[-1:],
            "all PEs": job.pes,
            "oshrun": [job.launcher.pid],
            "simulator": [job.simulator],
        }
        for process in victims[victim]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        status, _, errors = finish(job.launcher)
        wait_until(lambda: all_gone([*job.pes, job.simulator]))
    assert status != 0
    assert not sockets_of(job) and not list(tmp_path.iterdir())
    if victim == "simulator":
        assert complaints(errors) == [
            "strata: PE 0: the simulator has ended; see what ended it, and run the job again"
        ]
    elif victim != "oshrun":
        assert len(complaints(errors)) == 1 and "oshrun" in errors


def test_a_dead_pe_is_cleaned_up_after_and_its_node_goes_on(card_job):
    """The shell keeps oshrun from noticing, and its own child is the PE."""
    wrapped = ("sh", "-c", '"$0" compute; exec sleep 100', card_job)
    with running(4, *wrapped, nodes=2) as job:
        assert open_queues(job, card=1) == 2
        os.kill(job.pes[3], signal.SIGKILL)
        wait_until(lambda: open_queues(job, card=1) == 1)
        for pe in job.pes[:3]:
            os.kill(pe, signal.SIGKILL)
        wait_until(lambda: all_gone([job.simulator]))


def test_a_forked_child_does_not_keep_the_simulator(card_job):
    wrapped = ("sh", "-c", '"$0" forks; exec sleep 100', card_job)
    with running(2, *wrapped) as job:
        for pe in job.pes:
            os.kill(pe, signal.SIGKILL)
        wait_until(lambda: all_gone([job.simulator]))
