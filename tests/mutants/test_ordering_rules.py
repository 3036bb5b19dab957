"""Takes each ordering rule out of the card's RTL in turn, and sees the rule's test fail."""

import runpy

import pytest

from harness import BUILD, SOURCE, run, succeeded

PROGRAM = BUILD / "gateware/tb/card/whole_card_mutants"
RULES = runpy.run_path(SOURCE / "gateware/tb/card/mutants.py")["RULES"]


def run_without(number, test):
    return run([PROGRAM, test], env={"STRATA_WITHOUT": str(number)}, timeout=900)


@pytest.mark.parametrize("test", sorted({rule.test for rule in RULES.values()}))
def test_passes_with_every_rule(test):
    assert succeeded(run_without(0, test)).stdout.startswith(f"ok {test}:")


@pytest.mark.parametrize("name", RULES)
def test_fails_without(name):
    test = RULES[name].test
    result = run_without(list(RULES).index(name) + 1, test)
    assert result.returncode == 1
    assert result.stdout.startswith(f"FAILED {test} ")
