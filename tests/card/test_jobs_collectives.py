"""Barriers and reductions by the cards, judged by their results and by the cards' counters."""

import functools
import re

import pytest

from card.jobs import FAULTS, complaints, counted, on_cards
from harness import needs_simulator, succeeded

pytestmark = needs_simulator

ROUNDS = "application_events"


@pytest.fixture(scope="module")
def scenes(program):
    return program("card_collectives.c")


@functools.cache
def rounds_of_an_empty_job(scenes):
    """On each card."""
    rounds = counted(2, scenes, "nothing")[1][ROUNDS]
    assert rounds > 0
    return rounds // 2


@pytest.mark.parametrize(
    ("scene", "rounds", "pes", "nodes", "env"),
    [
        ("reduce", 48, 5, 3, {}),
        ("reduce", 48, 3, 3, FAULTS),
        ("exchange", 40, 3, 3, FAULTS),
        ("software", 0, 2, 2, {}),
    ],
    ids=["reduce", "reduce with faults", "barriers with faults", "what the cards cannot do"],
)
def test_every_card_does_every_round_that_it_can(scenes, scene, rounds, pes, nodes, env):
    _, counters = counted(pes, scenes, scene, nodes=nodes, env=env)
    assert counters[ROUNDS] == nodes * (rounds_of_an_empty_job(scenes) + rounds)
    assert counters["channel_failures"] == 0
    assert (counters["requests_resent"] > 0) == bool(env)


def test_threads_use_a_group_each(scenes):
    _, counters = counted(2, scenes, "threads")
    assert counters[ROUNDS] >= 2 * 3 * 20


@pytest.mark.parametrize(
    ("env", "reason"),
    [
        ({"SHMEM_FPGA_WITHOUT": "application:card=1"}, "simulated card 1 offers no collectives"),
        ({"SHMEM_FPGA_COLLECTIVES": "off"}, "SHMEM_FPGA_COLLECTIVES is off"),
    ],
    ids=["one card", "by setting"],
)
def test_all_use_software_if_any_card_lacks_the_application(scenes, env, reason):
    env = env | {"SHMEM_DEBUG": "1", "SHMEM_FPGA_COUNTERS": "1"}
    errors = succeeded(on_cards(3, scenes, "reduce", env=env)).stderr
    assert f"keeps its barriers in software: {reason}" in errors
    assert "writes_served" in errors and ROUNDS not in errors


def test_teams_beyond_a_cards_groups_work_and_get_one_later(scenes):
    errors = succeeded(on_cards(2, scenes, "crowd", env={"SHMEM_DEBUG": "1"})).stderr
    # A PE has lines for the results of 63, and the world takes one.
    assert errors.count("simulated card 0 has too few groups left") == 4
    assert errors.count("the network does the barriers of a team of 2 PEs") == 63 + 1


def test_a_pe_that_ends_while_the_cards_wait_for_it_is_named(scenes):
    result = on_cards(3, scenes, "desert")
    assert result.returncode == 1
    form = r"strata: PE [01]: shmem_barrier_all: PE 2 has called shmem_finalize while this PE .*"
    assert complaints(result.stderr)
    assert all(re.fullmatch(form, line) for line in complaints(result.stderr)), result.stderr


def test_a_pe_that_ends_after_its_part_is_not(scenes):
    env = {"SHMEM_FPGA_FAULTS": "drop=0.15:seed=3"}
    assert not complaints(succeeded(on_cards(3, scenes, "dawdle", env=env)).stderr)


def test_members_in_different_collectives_are_told(scenes):
    result = on_cards(2, scenes, "mismatch")
    assert result.returncode == 1
    assert "another member of the team is in a different collective; make" in result.stderr


def test_a_dead_link_ends_a_job_that_only_synchronises(scenes):
    env = {"SHMEM_FPGA_FAULTS": "cut=600:link=1", "SHMEM_PEER_TIMEOUT": "2"}
    result = on_cards(2, scenes, "spin", env=env)
    assert result.returncode == 1
    assert "has not answered for 2 seconds" in result.stderr
