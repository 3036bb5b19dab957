"""Runs the bench of each module of the card's core, and adds up their coverage.

The benches are in gateware/tb/modules. STRATA_SEED=N, from 1, varies all that is random in them.
"""

import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import SOURCE, run, succeeded

BUILT = SOURCE / "build/benches"
LEAST_COVERAGE = 0.95

RTL = sorted((SOURCE / "gateware/rtl").rglob("*.sv"))
MODULES = {name for path in RTL for name in re.findall(r"^module (\w+)", path.read_text(), re.M)}
BENCHES = {
    path.stem.removesuffix("_tb"): path
    for path in sorted((SOURCE / "gateware/tb/modules").rglob("*_tb.sv"))
}

# Every other module NAME has the bench NAME_tb. These only wire others together.
LEFT_TO_THE_WHOLE_CARD = {
    "nic_core",
    "nic_link_in",
    "nic_steering",
    "nic_requester",
    "nic_transactions",
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each bench's result, and the folder that holds its coverage."""
    seed = os.environ.get("STRATA_SEED", "1")
    folders = {name: tmp_path_factory.mktemp(name) for name in BENCHES}

    def run_bench(name):
        command = [BUILT / name / "bench", f"+verilator+seed+{seed}"]
        return run(command, cwd=folders[name], timeout=900), folders[name]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(BENCHES, pool.map(run_bench, BENCHES), strict=True))


def test_every_module_has_a_bench():
    assert MODULES - LEFT_TO_THE_WHOLE_CARD == set(BENCHES)
    for name, path in BENCHES.items():
        assert re.search(rf"^  {name}\b[^;]*\bu_dut\b", path.read_text(), re.M), path


@pytest.mark.parametrize("name", BENCHES)
def test_bench(runs, name):
    result, _ = runs[name]
    assert succeeded(result).stdout.startswith("finished:")


def points_of_the_core():
    """Maps each block and branch of the core, as (file, line, column, kind), to its lines."""
    call = r'"(gateware/rtl/[^"]+)", (\d+), (\d+), "[^"]*", "[^"]*", "(\w+)", "([^"]*)"'
    return {
        (file, int(line), int(column), kind): {
            (file, number)
            for first, last in re.findall(r"(\d+)-?(\d*)", spans or line)
            for number in range(int(first), int(last or first) + 1)
        }
        for file, line, column, kind, spans in re.findall(
            call, (BUILT / "nic_core/points.txt").read_text()
        )
    }


def hits_in(path):
    hits = Counter()
    for key, count in re.findall(r"^C '(.*)' (\d+)$", path.read_text(), re.M):
        point = dict(field.split("\x02") for field in key.split("\x01")[1:])
        hits[point["f"], int(point["l"]), int(point["n"]), point["o"]] += int(count)
    return hits


def test_the_benches_cover_the_core(runs, capsys):
    """A line counts only if every block and branch on it was taken, an absent `else` included.

    Verilator never counts a case item that returns, or a function that runs only in elaboration.
    """
    hits = sum((hits_in(folder / "coverage.dat") for _, folder in runs.values()), Counter())
    points = points_of_the_core()
    missed = sorted(point for point in points if not hits[point])
    lines = set().union(*points.values())
    missed_lines = set().union(*(points[point] for point in missed))
    coverage = 1 - len(missed_lines) / len(lines)
    with capsys.disabled():
        print(f"\nline coverage of gateware/rtl: {coverage:.1%} of {len(lines)} lines")
        for file, line, _, kind in missed:
            print(f"  not covered: {file}:{line} ({kind})")
    assert {point for point in hits if point[0].startswith("gateware/rtl/")} <= set(points)
    assert coverage >= LEAST_COVERAGE


def test_the_generated_abi_files_are_current():
    succeeded(run([sys.executable, SOURCE / "gateware/abi/generate.py", "--check"]))
