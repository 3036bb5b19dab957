"""Spaces in the memory of the simulated cards.

The API and litmus programs run with their heap and their spaces there. To save time only some do,
each in one way; with STRATA_CARD_ALL=1 every program runs in every way.
"""

import json
import os
import re
import signal

import pytest

from api.programs import PROGRAMS
from card.jobs import (
    FAULTS,
    FPGA,
    PATIENCE,
    assert_all_passed,
    assert_mistreated,
    complaints,
    counted,
    on_cards,
    oshnic,
    running,
    totals,
)
from harness import PREFIX, needs_simulator, oshrun, run, succeeded
from system.launching import wait_until

pytestmark = needs_simulator

RUNS_ALL = os.environ.get("STRATA_CARD_ALL", "0") not in ("", "0")
DDR, NIC = 1, 6
MIB, GIB = 1 << 20, 1 << 30

# Nodes, and whether the switch has faults. One node sends nothing through it.
WAYS = {
    "node-per-pe-clean": (4, False),
    "2-nodes-faults": (2, True),
    "one-node": (1, False),
    "node-per-pe-faults": (4, True),
}
USUAL = {
    ("ordering", "node-per-pe-clean"),
    ("ordering", "2-nodes-faults"),
    ("contention", "2-nodes-faults"),
    ("rma", "node-per-pe-faults"),
    ("atomics", "node-per-pe-clean"),
    ("signals", "one-node"),
    ("locks", "one-node"),
}
LITMUS = ("ordering", "contention")


def heap(fields):
    return {"SHMEM_SYMMETRIC_PARTITION1": fields}


def cases():
    for program in PROGRAMS:
        for way, (nodes, has_faults) in WAYS.items():
            if RUNS_ALL or (program.name, way) in USUAL:
                yield pytest.param(program, nodes, has_faults, id=f"{program}-{way}")


@pytest.mark.parametrize(("program", "nodes", "has_faults"), list(cases()))
def test_api(program, nodes, has_faults):
    on_card = ":kind=nic:policy=mandatory"
    env = heap("size=128M" + on_card) | {name: size + on_card for name, size in program.env.items()}
    env |= {
        "STRATA_TEST_KIND": "nic",
        "STRATA_TEST_SCALE": "0.01" if program.name in LITMUS else "0.001",
        "SHMEM_FPGA_COUNTERS": "1",
    }
    result = program.run(
        4,
        options=[*FPGA, "--virtual-nodes", nodes],
        env=env | (FAULTS if has_faults else {}),
        timeout=3 * PATIENCE,
    )
    assert_all_passed(succeeded(result).stdout, 4)
    assert "strata: PE" not in result.stderr
    if nodes == 1:
        return  # where a program with no atomics moves no counter
    counters = totals(result.stderr)
    assert counters["bad_descriptors"] == counters["access_errors"] == counters["dma_errors"] == 0
    if has_faults:
        assert_mistreated(counters)


@pytest.fixture
def card_space(program):
    return program("card_space.c")


@pytest.fixture
def heaps(program):
    return program("heaps.c")


@pytest.mark.parametrize("nodes", [3, 2, 1])
def test_a_space_starts_as_zeros_is_mapped_on_its_node_and_is_given_back(card_space, nodes):
    succeeded(on_cards(3, card_space, "reuse", nodes=nodes))


@pytest.mark.parametrize("pes", [3, 1])
def test_on_one_node_the_card_does_the_atomics_of_its_memory_and_no_others(card_space, pes):
    _, counters = counted(pes, card_space, "count", nodes=1)
    assert counters["atomics_served"] == 20 * pes
    assert counters["page_misses"] == counters["writes_served"] == 0


def test_one_node_pins_nothing_and_keeps_its_large_heap(heaps):
    assert f"heap -1: {4 * GIB} " in succeeded(on_cards(2, heaps, nodes=1)).stdout


@pytest.mark.parametrize("nodes", [4, 2, 1])
def test_other_pes_can_attach(card_space, nodes):
    succeeded(on_cards(4, card_space, "attach", nodes=nodes))


def test_a_slice_is_one_piece_and_every_byte_can_be_had(card_space):
    output = succeeded(on_cards(2, card_space, "pieces")).stdout
    assert "simulated card 0 has no 3 GiB of NIC memory free in one piece; ask for less" in output


def in_use(job, card):
    line = r"memory +8 GiB, of which (.+) is in use; 0 failed reads, 0 lost writes"
    return re.search(line, oshnic(job, "--card", card, "config"))[1]


def test_the_memory_of_a_dead_pe_is_taken_back(card_space):
    """The shell keeps oshrun from noticing, and its own child is the PE."""
    with running(4, "sh", "-c", '"$0" hold; exec sleep 100', card_space, nodes=2) as job:
        assert in_use(job, 0) == in_use(job, 1) == "2 MiB"
        os.kill(job.pes[3], signal.SIGKILL)
        wait_until(lambda: in_use(job, 1) == "1 MiB")
        assert in_use(job, 0) == "2 MiB"


def refused(result, *words):
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = complaints(result.stderr)
    assert all(word in line for word in words), line


def forecast(pes, env):
    return run([PREFIX / "bin/oshinfo", "--json", "-np", pes], env=env)


def test_a_partition_and_the_default_heap_go_there_as_oshinfo_foretells(heaps):
    env = heap("size=8M:kind=nic") | {
        "SHMEM_SYMMETRIC_PARTITION5": "Kind=NIC, size=1M",
        "SHMEM_TRANSPORT": "fpga",
    }
    result = succeeded(oshrun(2, heaps, env=env | {"SHMEM_INFO": "1"}, timeout=PATIENCE))
    assert complaints(result.stderr) == []
    assert f"heap -1: {8 * MIB} {NIC} " in result.stdout
    assert f"heap 5: {MIB} {NIC} " in result.stdout
    assert re.search(r"NIC +8 GiB on simulated card 0; .* free", result.stdout)
    assert "partition 5: 1 MiB in NIC" in result.stdout

    facts = json.loads(succeeded(forecast(2, env)).stdout)
    assert facts["card_memory"]["capacity"] == 8 * GIB
    assert [(each["kind"], each["substitute"]) for each in facts["heaps"]] == [("NIC", False)] * 2


ON_TWO_CARDS = {"SHMEM_TRANSPORT": "fpga", "SHMEM_VIRTUAL_NODES": "2"}
# Partition 0 leaves 2 MiB on each card.
NEARLY_FULL = ON_TWO_CARDS | {"SHMEM_SYMMETRIC_PARTITION0": f"size={4 * GIB - MIB}:kind=nic"}
SHORTAGES = {
    "no-card": ({}, "no NIC memory unless its transport is fpga"),
    "no-option": (
        ON_TWO_CARDS | {"SHMEM_FPGA_WITHOUT": "card_memory:card=1"},
        "has no NIC memory, or a driver that does not offer it",
    ),
    "no-room": (NEARLY_FULL, "slices on one card want 4 MiB of NIC memory and only 2 MiB is free"),
}


@pytest.mark.parametrize(("env", "cause"), SHORTAGES.values(), ids=SHORTAGES)
def test_a_shortage_is_refused_or_substituted_as_the_policy_says(heaps, env, cause):
    def job(policy):
        settings = env | heap(f"size=2M:kind=nic:policy={policy}")
        return oshrun(4, heaps, env=settings, timeout=PATIENCE), forecast(4, settings)

    result, foretold = job("mandatory")
    refused(result, "SHMEM_SYMMETRIC_PARTITION1", cause, "or relax the MANDATORY policy")
    assert foretold.returncode == 1 and cause in foretold.stderr

    result, foretold = job("default")
    (warning,) = complaints(succeeded(result).stderr)
    assert f"{cause}, so the space is in DDR" in warning
    assert f"heap 1: {2 * MIB} {DDR} " in result.stdout
    landing = json.loads(succeeded(foretold).stdout)["heaps"][-1]
    assert landing["kind"] == "DDR" and landing["substitute"] and cause in landing["why"]

    result, _ = job("preferred")
    assert complaints(succeeded(result).stderr) == []


@pytest.mark.parametrize(
    ("field", "cause"), [("pgsize=2M", "has no 2 MiB pages"), ("numa=0", "is on no NUMA node")]
)
def test_pages_and_nodes_do_not_apply(heaps, field, cause):
    refused(on_cards(2, heaps, env=heap(f"size=2M:kind=nic:{field}:policy=mandatory")), cause)
    result = succeeded(on_cards(2, heaps, env=heap(f"size=2M:kind=nic:{field}")))
    (warning,) = complaints(result.stderr)
    assert cause in warning and f"heap 1: {2 * MIB} {NIC} " in result.stdout
