"""The driver's paths and promises, judged by memory and by the cards' counters."""

import os
import signal

import pytest

from card.jobs import (
    FAULTS,
    assert_all_passed,
    assert_mistreated,
    counted,
    open_queues,
    running,
)
from harness import BUILD, needs_simulator, oshrun, succeeded
from system.launching import finish, read_lines, state_of, wait_until

pytestmark = needs_simulator

BFS = BUILD / "examples/bfs/bfs"


@pytest.fixture
def card_job(program):
    return program("card_job.c")


@pytest.mark.parametrize("env", [{}, FAULTS], ids=["clean", "faults"])
def test_the_main_example_finds_the_distances_that_shared_memory_does(tmp_path, env):
    search = (BFS, "--scale", 8, "--repeat", 1, "--distances")
    succeeded(oshrun(4, *search, tmp_path / "expected"))
    _, counters = counted(4, *search, tmp_path / "found", env=env)
    assert (tmp_path / "found").read_text() == (tmp_path / "expected").read_text() != ""
    assert counters["writes_served"] > 0 and counters["atomics_served"] > 0


@pytest.mark.parametrize("port", ["0", "both"])
def test_every_path_carries_its_bytes(program, port):
    """Only a signal that outruns the data on the other twin is sent again."""
    output, counters = counted(2, program("card_paths.c"), env={"SHMEM_FPGA_PORT": port})
    assert_all_passed(output, 2)
    assert counters["pushes"] > 0 and counters["fetches"] > 0
    assert counters["timeouts"] == counters["bad_doorbells"] == counters["dma_errors"] == 0
    assert counters["naks_received"] <= counters["early_marks"]
    assert counters["requests_resent"] == 0 or port == "both"


def test_a_resend_never_rereads_the_source_of_a_blocking_put(program):
    output, counters = counted(2, program("card_paths.c"), env=FAULTS)
    assert_all_passed(output, 2)
    assert_mistreated(counters)


@pytest.mark.parametrize("nodes", [4, 2])
def test_every_atomic_takes_effect_exactly_once(card_job, nodes):
    _, clean = counted(4, card_job, "count", nodes=nodes)
    _, mistreated = counted(4, card_job, "count", nodes=nodes, env=FAULTS)
    assert_mistreated(mistreated)
    assert mistreated["atomic_replays"] > 0
    assert mistreated["atomics_served"] == clean["atomics_served"] > 4 * 64 * 3


@pytest.mark.parametrize(("puts", "without"), [(100, "load_store"), (64, "")])
def test_a_fence_waits_for_nothing(card_job, puts, without):
    """A window has credits for 64 stores."""
    with running(2, card_job, "fence", env={"SHMEM_FPGA_WITHOUT": without}) as job:
        os.kill(job.simulator, signal.SIGSTOP)
        wait_until(lambda: state_of(job.simulator) == "T")
        job.launcher.stdin.write(b"%d\n" % puts)
        assert read_lines(job.launcher, 1) == ["fenced"]
        os.kill(job.simulator, signal.SIGCONT)
        assert finish(job.launcher)[:2] == (0, "read back\n")


def test_a_fence_keeps_a_store_behind_an_atomic_that_loops_back(card_job):
    _, counters = counted(4, card_job, "loopback", nodes=2)
    assert counters["atomics_served"] >= 20


def test_4096_contexts_share_the_queues_and_leave_a_neighbour_its_own(card_job):
    with running(3, card_job, "contexts", nodes=2) as job:
        assert open_queues(job, card=0) == 768 // 2 + 1
        assert finish(job.launcher)[0] == 0


def test_a_heap_of_gibibytes_is_reached_to_its_end(card_job):
    _, counters = counted(2, card_job, "far-end", env={"SHMEM_SYMMETRIC_SIZE": "6200M"})
    assert counters["page_misses"] > 0 == counters["dma_errors"]
