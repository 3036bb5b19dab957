"""Jobs use each option of the card where it is there, as the counters show, and do without it."""

import pytest

from card.jobs import FAULTS, assert_mistreated, complaints, counted, on_cards
from harness import needs_simulator
from system.launching import refused

pytestmark = needs_simulator

LOSSY = {"SHMEM_FPGA_FAULTS": "drop=0.15:seed=3"}
# More descriptors than it takes to start and end a job of two PEs.
OVERHEAD = 100
OPTIONAL = ("packed_puts", "order_marks", "window_stores", "second_port_frames")


@pytest.fixture
def options(program):
    return program("card_options.c")


@pytest.fixture
def play(options):
    def run(*scenes, pes=2, without="", env=None):
        counters = counted(
            pes, options, *scenes, env={"SHMEM_FPGA_WITHOUT": without} | (env or {})
        )[1]
        assert counters["bad_descriptors"] == counters["window_drops"] == 0
        return counters

    return run


def test_a_strided_transfer_is_one_descriptor(play):
    assert 40 <= play("iputs")["completions"] < 40 + OVERHEAD
    assert play("iputs", without="strides")["completions"] >= 40 * 16


def test_blocks_of_every_shape_arrive(play):
    assert_mistreated(play("shapes", env=FAULTS))


def test_a_line_comes_with_its_receipt_and_needs_no_page_table(play):
    saved = play("lines", without="line-gets")["page_misses"] - play("lines")["page_misses"]
    assert saved >= 50


def test_a_batch_rings_seldom_and_its_puts_share_frames(play):
    counters = play("batch")
    assert counters["doorbells"] < 512 // 8 + OVERHEAD
    assert counters["packed_puts"] > 512 // 2
    assert counters["window_stores"] == 0


def test_a_batch_that_the_program_leaves_is_sent(play):
    assert play("unfinished-batch")["writes_served"] >= 20


def test_scalar_puts_are_stores_to_a_window(play):
    assert play("scalars")["window_stores"] >= 2 * 20 * 4 + 64


def test_fence_and_quiet_cover_stores_and_descriptors_alike(play):
    assert play("two-paths", env=LOSSY)["window_stores"] >= 24 * 4


def test_a_large_transfer_takes_both_ports_and_asks_for_no_order(play):
    counters = play("bulk")
    assert 0.3 < counters["second_port_frames"] / counters["frames_sent"] < 0.7
    assert counters["order_marks"] == 0


def test_fences_hold_across_twins(play):
    counters = play("fences", env=LOSSY)
    assert counters["order_marks"] > 0 and counters["early_marks"] > 0


def test_a_read_sees_an_unfenced_put_of_its_bytes(play):
    assert play("reads-back", env=LOSSY)["order_marks"] > 0


def test_a_signal_follows_all_of_its_data_and_atomics_each_other(play):
    assert play("signals", "atomics-in-order", env=LOSSY)["early_marks"] > 0


@pytest.mark.parametrize("port", [0, 1])
def test_a_setting_keeps_a_job_on_one_port(play, port):
    env = {"SHMEM_FPGA_PORT": str(port), "SHMEM_FPGA_FAULTS": f"cut=0:port={1 - port}"}
    counters = play("bulk", env=env)
    assert counters["second_port_frames"] == port * counters["frames_sent"]
    assert counters["port_moves"] == counters["requests_resent"] == 0


@pytest.mark.parametrize(
    ("port", "how"), [(0, "silent"), (1, "unplugged"), (0, "mute"), (1, "deaf")]
)
def test_no_atomic_is_lost_or_repeated_when_a_port_is_cut(program, port, how):
    """Each PE adds 64 times to three words, and two flip 64 bits."""
    env = {"SHMEM_FPGA_FAULTS": f"cut=150:link=0:port={port}:how={how}"}
    _, counters = counted(2, program("card_job.c"), "count", env=env)
    assert counters["requests_resent"] > 0 == counters["channel_failures"]
    assert counters["port_moves"] > 0 or how == "unplugged"


def test_congestion_control_is_on(play):
    counters = play("bulk", env={"SHMEM_FPGA_FAULTS": "mark=0.3"})
    assert counters["notifications_received"] > 0 and counters["rate_cuts"] > 0


def test_a_job_runs_on_cards_with_no_options(play):
    scenes = ("iputs", "lines", "batch", "scalars", "bulk", "fences", "signals")
    counters = play(*scenes, without="all", env={"SHMEM_FPGA_FAULTS": "drop=0.01:mark=0.3"})
    assert not any(counters[name] for name in (*OPTIONAL, "rate_cuts", "direct_requests"))


@pytest.mark.parametrize("card", [1, 2])
def test_each_pair_of_nodes_uses_what_both_have(play, card):
    """PE 0 works on PE 2."""
    counters = play("batch", "signals", pes=3, without=f"All : card = {card}")
    assert (counters["packed_puts"] > 0) == (counters["order_marks"] > 0) == (card == 1)


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"SHMEM_FPGA_WITHOUT": "strides,wings"}, ['no option "wings"', "line_gets, or all"]),
        ({"SHMEM_FPGA_WITHOUT": "all:card=2"}, ['no card "2"', "0 to 1"]),
        ({"SHMEM_FPGA_PORT": "2"}, ["SHMEM_FPGA_PORT", "both|0|1"]),
        (
            {"SHMEM_FPGA_PORT": "1", "SHMEM_FPGA_WITHOUT": "two_ports:card=1"},
            ["the card of PE 1", "only port 0"],
        ),
    ],
)
def test_a_bad_setting_gets_one_message(options, env, words):
    result = on_cards(2, options, env=env)
    result.stderr = "\n".join(complaints(result.stderr))
    refused(result, 1, *words)
