"""Graded ordering at the user-space driver's interface: may a descriptor pass one that is stuck?"""

import shutil
import tomllib

import pytest

from harness import BUILD, PREFIX, SOURCE, needs_simulator, run, succeeded

pytestmark = needs_simulator

ABI = {
    name: value
    for group in tomllib.loads((SOURCE / "gateware/abi/abi.toml").read_text())["constants"]
    if group["name"] in ("op", "order", "queue", "atomic")
    for name, value, _ in group["values"]
}
NAMES = ABI | {
    "PUT": ABI["PUT_INLINE"],
    "GET": ABI["GET_SMALL"],
    "FETCH_ADD": ABI["ATOMIC"] + ABI["ADD"],
    "TWIN": 1,
    "OTHER": 2,
}

PASSES = {"sent": 2, "overtook": 1, "completed": 1}
PASSES_UNCOUNTED = PASSES | {"completed": 0}
IS_NOT_SENT = {"sent": 1, "overtook": 0, "completed": 0}
WAITS_AT_THE_TARGET = {"sent": 3, "overtook": 0, "completed": 0, "second": 0}  # with a mark
NOTHING_WAITS = {"overtook": 1, "completed": 2, "first": 0}

# The queue, the descriptor that is stuck, the one after it, and that one's channel.
TRIALS = {
    "PACKET_ORDER PUT+STRICT PUT+STRICT TWIN": PASSES,
    "INITIATOR_ORDER PUT+STRICT PUT+STRICT OTHER": IS_NOT_SENT,
    "INITIATOR_ORDER PUT+RELAXED PUT+STRICT OTHER": IS_NOT_SENT,
    "INITIATOR_ORDER PUT+UNORDERED PUT+STRICT OTHER": PASSES,
    "INITIATOR_ORDER PUT+STRICT PUT+RELAXED OTHER": PASSES,
    "INITIATOR_ORDER PUT+STRICT PUT+UNORDERED OTHER": PASSES,
    "TARGET_ORDER PUT+RELAXED PUT+STRICT TWIN": WAITS_AT_THE_TARGET,
    "TARGET_ORDER PUT+RELAXED PUT+RELAXED TWIN": PASSES,
    "TARGET_ORDER PUT+RELAXED PUT+UNORDERED TWIN": PASSES,
    "TARGET_ORDER PUT+RELAXED PUT+STRICT OTHER": PASSES,
    "UNRELIABLE PUT+UNORDERED PUT+UNORDERED OTHER": NOTHING_WAITS,
    "PACKET_ORDER GET+UNORDERED PUT+UNORDERED+FENCE OTHER": IS_NOT_SENT,
    "PACKET_ORDER FETCH_ADD+UNORDERED PUT+RELAXED+FENCE OTHER": IS_NOT_SENT,
    "PACKET_ORDER GET+UNORDERED PUT+UNORDERED OTHER": PASSES,
    "PACKET_ORDER PUT+RELAXED PUT+RELAXED+FENCE OTHER": PASSES,
    "PACKET_ORDER+ISSUE_ORDER PUT+RELAXED PUT+RELAXED OTHER": PASSES_UNCOUNTED,
}


def numbers(trial):
    return " ".join(str(sum(NAMES[name] for name in word.split("+"))) for word in trial.split())


@pytest.fixture(scope="module")
def overtaking(tmp_path_factory):
    """It looks for the simulator as the library does, from where it lies."""
    tree = tmp_path_factory.mktemp("tree")
    (tree / "lib").mkdir()
    (tree / "libexec").symlink_to(PREFIX / "libexec")
    return shutil.copy(BUILD / "tests/card/overtaking", tree / "lib")


@pytest.fixture(scope="module")
def outcomes(overtaking):
    trials = "".join(numbers(trial) + "\n" for trial in TRIALS)
    lines = succeeded(run([overtaking], stdin=trials, timeout=600)).stdout.splitlines()
    return {
        trial: {name: int(value) for name, value in (word.split("=") for word in line.split())}
        for trial, line in zip(TRIALS, lines, strict=True)
    }


@pytest.mark.parametrize("trial", TRIALS)
def test_a_descriptor_waits_for_what_it_asks_and_no_more(outcomes, trial):
    expected = {"first": int(" GET" not in trial and "TWIN" not in trial), "second": 1} | TRIALS[
        trial
    ]
    assert {name: outcomes[trial][name] for name in expected} == expected


def test_a_kernel_without_the_option_grants_no_service_mode(overtaking):
    trial = numbers("TARGET_ORDER PUT PUT TWIN")
    result = run([overtaking], stdin=trial, env={"SHMEM_FPGA_WITHOUT": "ordering"})
    assert result.returncode == 1 and "grants no queues (Invalid argument)" in result.stderr
