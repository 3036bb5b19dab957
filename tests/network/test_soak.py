"""Random operations against a model, on every transport, with nothing allowed to grow.

STRATA_SOAK_SECONDS is the time for each transport, and STRATA_SOAK_SEED picks other operations.
"""

import os
import re
from collections import defaultdict
from itertools import pairwise

import pytest

from harness import SOURCE, TRANSPORTS, needs_simulator, oshrun, succeeded

SECONDS = int(os.environ.get("STRATA_SOAK_SECONDS", "0"))
SEED = int(os.environ.get("STRATA_SOAK_SEED", "1"))
PES = 4

# Any lasting rise in these is a leak.
COUNTED = ("descriptors", "threads")
# A rise of more than this from one quarter of the run to the next is a step.
SLACK = {
    "mappings": 0,
    "malloc_kib": 32,
    "shared_kib": 64,
    "private_kib": 256,
    "addresses_kib": 1024,
}
# A network library's pools grow to the most that was in flight, which may come late. So one step is
# no leak, and nor are two in a run of fewer epochs than this, which is all warming up.
SETTLED = 32


@pytest.fixture(scope="module")
def soak(program):
    parts = ("collectives.c", "resources.c", "transfers.c")
    return program("soak/main.c", *(SOURCE / "tests/system/programs/soak" / name for name in parts))


def histories(output):
    """For each resource and PE, its amount after each epoch."""
    found = defaultdict(list)
    for pe, amounts in re.findall(r"^pe=(\d+) epoch=\d+ (.*)$", output, re.MULTILINE):
        for name, amount in re.findall(r"(\w+)=(\d+)", amounts):
            found[name, int(pe)].append(int(amount))
    assert len(found) == len([*COUNTED, *SLACK]) * PES, output
    return found


def grows(name, history):
    is_long = len(history) >= SETTLED
    history = history[len(history) // 8 :] if is_long else history
    size = len(history) / 4
    quarters = [history[round(n * size) : round((n + 1) * size)] for n in range(4)]
    if name in COUNTED:
        return min(quarters[3]) > max(quarters[0] + quarters[1])
    steps = [min(later) - min(earlier) for earlier, later in pairwise(quarters)]
    return sum(step > SLACK[name] for step in steps) >= (2 if is_long else 3)


def leaks(output):
    return {
        (name, pe): history[:: len(history) // 8]
        for (name, pe), history in histories(output).items()
        if grows(name, history)
    }


@pytest.mark.parametrize(
    "transport", ["shm", *TRANSPORTS, pytest.param("fpga", marks=needs_simulator)]
)
def test_soak(soak, transport):
    nodes = 1 if transport == "shm" else 2
    rounds = {"shm": 10, "fpga": 1}.get(transport, 2)
    options = ["--transport", transport, "--virtual-nodes", nodes]
    env = {"SHMEM_SYMMETRIC_SIZE": "2M"}
    result = oshrun(PES, *options, soak, SEED, SECONDS, rounds, env=env, timeout=SECONDS + 600)
    played = re.findall(r"had right answers in (\d+) rounds", succeeded(result).stdout)
    assert len(played) == PES and "strata: PE" not in result.stderr, result.stderr
    print(f"\n{transport}: {played[0]} rounds; on PE 0, at half time and at the end:")
    for (name, pe), history in histories(result.stdout).items():
        if pe == 0:
            print(f"  {name}: {history[len(history) // 2]}, {history[-1]}")
    assert not leaks(result.stdout), str(leaks(result.stdout))


def test_soak_notices_spaces_that_are_kept(soak):
    output = succeeded(oshrun(PES, soak, 1, 0, 6, "leak")).stdout
    assert {name for name, _ in leaks(output)} >= {"mappings", "shared_kib"}


@pytest.mark.parametrize(
    ("history", "is_leak"),
    [
        ([1000 + 140 * epoch for epoch in range(8)], True),
        ([1000 + 5 * epoch for epoch in range(400)], True),
        ([1000] * 120 + [5000] * 100 + [9000] * 180, True),
        ([500] * 10 + [1000] * 190 + [5000] * 200, False),
        ([1000, 9000] * 200, False),
    ],
    ids=["fast", "slow", "two steps", "one step", "comes and goes"],
)
@pytest.mark.parametrize("name", ["malloc_kib", "private_kib"])
def test_what_counts_as_growth(name, history, is_leak):
    assert grows(name, history) == is_leak
