"""The libfabric plug-in: its choice of provider, and its contract on real and mimicked ones."""

import os
import re

import pytest

from api.programs import Program
from harness import BUILD, PREFIX, run, succeeded

PLUGIN = PREFIX / "lib/libshmem-ofi.so"
CONTRACT = BUILD / "tests/network/ofi_contract"
MIMIC = BUILD / "tests/network/.libs/ofi_mimic.so"
CARDS = ("verbs", "cxi", "efa", "opx")
REFUSED = 2

# An empty variable counts as unset. Only scenarios that open no port may go without loopback.
NO_INTERFACE = {"FI_TCP_IFACE": "", "FI_SOCKETS_IFACE": ""}

pytestmark = pytest.mark.skipif(not PLUGIN.exists(), reason="built without libfabric")


@pytest.fixture(autouse=True)
def _without_the_callers_choices(monkeypatch):
    for name in os.environ:
        if name.startswith("FI_"):
            monkeypatch.delenv(name)


def mimic(card):
    """Settings under which TCP on loopback poses as a card that the user has chosen."""
    return {"LD_PRELOAD": str(MIMIC), "STRATA_TEST_MIMIC": card, "FI_PROVIDER": "tcp"}


def contract(scenario, env=None):
    assert CONTRACT.exists(), f"build it first: make -C {BUILD} test-programs"
    return run([CONTRACT, PLUGIN, scenario], env=env)


def passed(scenario, env=None):
    return succeeded(contract(scenario, env)).stdout


def refusal(scenario, env=None):
    result = contract(scenario, env)
    assert result.returncode == REFUSED, result.stdout + result.stderr
    return result.stdout


def test_one_symbol_is_exported():
    symbols = succeeded(run(["nm", "-D", "--defined-only", PLUGIN])).stdout
    assert re.fullmatch(r"\w+ D strata_fabric_\d+\n", symbols)


@pytest.mark.parametrize("provider", ["tcp", "net", "udp"])
def test_contract(provider):
    result = contract("everything", {"FI_PROVIDER": provider})
    if provider != "tcp" and "leaves libfabric no provider" in result.stdout:
        pytest.skip(f"this libfabric has no {provider} provider")
    assert re.search(rf", {provider}\S* on lo; hardware 0", succeeded(result).stdout)


@pytest.mark.parametrize("card", CARDS)
def test_contract_on_a_mimicked_card(card):
    assert re.search(rf", {card}\S* on card0;", passed("everything", mimic(card)))


@pytest.mark.parametrize(("card", "nodes"), list(zip(CARDS, (2, 3, 2, 3), strict=True)))
@pytest.mark.parametrize("name", ["rma", "signals", "atomics", "ordering", "contexts", "spaces"])
def test_program_on_a_mimicked_card(name, card, nodes):
    offload = "all" if card == "cxi" else "rma"
    env = mimic(card) | {"SHMEM_NETWORK_OFFLOAD": offload, "STRATA_TEST_SCALE": "0.02"}
    Program(name).check(3, options=["--transport", "ofi", "--virtual-nodes", nodes], env=env)


@pytest.mark.parametrize("provider", ["tcp", "udp"])
def test_messages_that_are_too_long_are_dropped(provider):
    passed("long-messages", {"FI_PROVIDER": provider})


def test_a_put_to_closed_memory_fails_and_names_the_peer():
    assert "failed: PE 7: a put failed in libfabric" in passed("closed-memory")


def test_keys_differ_from_run_to_run():
    keys = re.findall(r"^key \w+$", passed("everything") + passed("everything"), re.MULTILINE)
    assert len(set(keys)) == 4


@pytest.mark.parametrize(
    ("card", "fence", "traits"),
    [
        ("verbs", "is free", "hardware 1, atomics 0"),
        ("cxi", "waits", "hardware 1, atomics 0x3f"),
        ("opx", "waits", "hardware 0, atomics 0"),
    ],
)
def test_traits_follow_the_card(card, fence, traits):
    output = passed("describe-hardware", mimic(card))
    assert f"a fence {fence}\n" in output
    assert f"; {traits}\n" in output


def test_the_atomics_of_udp_are_not_used():
    assert "atomics 0\n" in passed("describe", {"FI_PROVIDER": "udp"})


def test_pes_share_the_cards():
    assert " on card1;" in passed("describe", mimic("cxi") | {"PMIX_RANK": "3"})


def test_a_cluster_takes_a_card_and_one_machine_does_not():
    unchosen = mimic("cxi") | {"FI_PROVIDER": "^shm"}
    assert "cxi on card0" in passed("describe-cluster", unchosen)
    assert " on lo; hardware 0" in passed("describe", unchosen)


def test_one_machine_stays_on_loopback():
    assert " on lo;" in passed("describe", NO_INTERFACE)


def test_a_cluster_takes_loopback_only_when_told_to():
    output = contract("describe-cluster", NO_INTERFACE).stdout
    assert re.search(r" on (?!lo;)\S+; hardware|an interface that leaves this machine", output)
    assert " on lo;" in passed("describe-cluster", {"FI_PROVIDER": "tcp"})


def test_libfabric_is_not_loaded_for_hardware_that_cannot_be_used():
    assert "libfabric was not loaded" in refusal("describe-hardware")


def test_tcp_does_not_pass_for_hardware():
    assert "no provider for a card" in refusal("describe-hardware", {"FI_PROVIDER": "tcp"})


@pytest.mark.parametrize(
    ("variable", "value"),
    [("FI_PROVIDER", "shm"), ("FI_PROVIDER", "banana"), ("FI_TCP_IFACE", "banana")],
)
def test_a_bad_choice_is_named(variable, value):
    assert f"{variable}={value}" in refusal("describe", NO_INTERFACE | {variable: value})
