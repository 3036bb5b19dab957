"""The address switch's own bench, with and without each of the options that it serves."""

import os
import shutil

import pytest

from harness import SOURCE, run, succeeded

pytestmark = pytest.mark.skipif(not shutil.which("verilator"), reason="verilator is not installed")

CARD_MEMORY, APPLICATION = 1, 8
OPTIONS = {"both": CARD_MEMORY | APPLICATION, "memory": CARD_MEMORY, "application": APPLICATION}
SOURCES = [
    "gateware/abi/nic_abi_pkg.sv",
    "gateware/rtl/nic_options_pkg.sv",
    "gateware/rtl/nic_port_pkg.sv",
    "gateware/card/memory/nic_memory_pkg.sv",
    "gateware/card/memory/nic_address_switch_tb.sv",
    *("-y", "gateware/rtl/common", "-y", "gateware/card", "-y", "gateware/card/memory"),
]


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_the_switch_keeps_its_order_under_random_stalls(tmp_path, options):
    command = ["verilator", "--binary", "--timing", "-Wno-WIDTH", f"-DNIC_OPTIONS={options}"]
    command += ["--output-split", "0", "-fno-expand", "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"]
    command += ["--Mdir", tmp_path, "-o", "bench", "--top-module", "nic_address_switch_tb"]
    succeeded(run([*command, *SOURCES], cwd=SOURCE, timeout=900))
    seed = os.environ.get("STRATA_SEED", "1")
    result = run([tmp_path / "bench", f"+verilator+seed+{seed}"], timeout=900)
    assert succeeded(result).stdout.startswith("passed:")
