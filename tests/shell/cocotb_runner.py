"""Builds a bench with Verilator, runs a module of cocotb tests in it, and reports each test."""

import ast
import functools
import os
from pathlib import Path
from xml.etree import ElementTree

from harness import SOURCE, run, succeeded

VENV = SOURCE / "build/cocotb"
BENCHES = Path(__file__).parent / "benches"
PACKAGES = ["gateware/abi/nic_abi_pkg.sv", "gateware/rtl/nic_port_pkg.sv"]


def listed(*lists):
    """The files that these source lists name, in order."""
    return [name for path in lists for name in (SOURCE / path).read_text().split()]


SHELL = PACKAGES + listed("gateware/shell/sources.f")


@functools.cache
def cocotb_config(option):
    assert VENV.exists(), "cocotb is not installed; run ./dev test shell"
    return succeeded(run([VENV / "bin/cocotb-config", option])).stdout.strip()


@functools.cache
def build(name, top, *arguments):
    """Returns the simulator, which stays in build/shell so that the next run can reuse it."""
    folder = SOURCE / "build/shell" / name
    folder.mkdir(parents=True, exist_ok=True)
    libraries = cocotb_config("--lib-dir")
    command = [
        *f"verilator --cc --exe --build -j 2 --vpi --prefix Vtop --top-module {top}".split(),
        *["--timescale", "1ns/1ps", "--Mdir", folder, "--x-initial", "unique"],
        *["-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"],  # Python takes the time, not the model
        *["-LDFLAGS", f"-Wl,-rpath,{libraries} -L{libraries} -lcocotbvpi_verilator"],
        "gateware/tb/shell/benches.vlt",
        *arguments,
        f"gateware/tb/shell/{top}.sv",
        f"{cocotb_config('--share')}/lib/verilator/verilator.cpp",
    ]
    succeeded(run(command, cwd=SOURCE, timeout=1200))
    return folder / "Vtop"


def cases(module):
    """The names of a module's cocotb tests, found without importing cocotb."""
    tree = ast.parse((BENCHES / f"{module}.py").read_text())
    return [
        node.name
        for node in tree.body
        if isinstance(node, ast.AsyncFunctionDef) and node.decorator_list
    ]


def simulate(simulator, top, module, names):
    """Runs the named tests in one simulation. Returns those that passed, and the log."""
    results = simulator.with_name(f"{module}.xml")
    results.unlink(missing_ok=True)
    settings = {
        "MODULE": module,
        "TESTCASE": ",".join(names),
        "TOPLEVEL": top,
        "RANDOM_SEED": os.environ.get("STRATA_SEED", "1"),
        "COCOTB_RESULTS_FILE": str(results),
        "LIBPYTHON_LOC": cocotb_config("--libpython"),
        "VIRTUAL_ENV": str(VENV),
        "PYTHONPATH": str(BENCHES),
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    # Registers start with random values, so that one which reset forgets shows.
    command = [simulator, "+verilator+rand+reset+2", "+verilator+seed+1"]
    outcome = run(command, env=settings, timeout=1200)
    log = outcome.stdout + outcome.stderr
    simulator.with_name(f"{module}.log").write_text(log)
    assert results.exists(), log
    tests = ElementTree.parse(results).iter("testcase")
    return {test.get("name") for test in tests if len(test) == 0}, log
