"""Runs the cocotb tests in benches/. Those of one module that are selected share a simulation."""

import functools
import re

import pytest
from cocotb_runner import SHELL, build, cases, listed, simulate

PCIE = ("pcie", "pcie_bench", *SHELL)
MAC = ("mac", "mac_bench", *SHELL)
CARD = (
    "card",
    "pcie_bench",
    "-DWITH_CARD",
    *listed(
        *(f"gateware/{folder}/sources.f" for folder in ("rtl", "card", "shell", "boards/common"))
    ),
)
MODULES = {
    "dma": PCIE,
    "dma_faults": PCIE,
    "bar": PCIE,
    "interrupts": PCIE,
    "mac": MAC,
    "card": CARD,
}


@pytest.fixture(scope="module")
def outcome_of(request):
    selected = [
        item.callspec.params for item in request.session.items if item.module is request.module
    ]

    @functools.cache
    def outcome(module):
        names = [each["name"] for each in selected if each["module"] == module]
        return simulate(build(*MODULES[module]), MODULES[module][1], module, names)

    return outcome


@pytest.mark.parametrize(("module", "name"), [(m, name) for m in MODULES for name in cases(m)])
def test_bench(outcome_of, module, name):
    passed, log = outcome_of(module)
    if name not in passed:
        own_part = re.search(rf"running {name} .*?(?=running |\*{{20}})", log, re.DOTALL)
        pytest.fail(own_part.group() if own_part else log, pytrace=False)
