"""Holds the synthesised core, without its options, to its limits of area and depth."""

import re
import sys

import pytest

from harness import SOURCE, run, succeeded

sys.path.insert(0, str(SOURCE / "gateware/synthesis"))
from area import synthesise, total_of  # noqa: E402
from netlist import Netlist  # noqa: E402

YOSYS = SOURCE / "build/yosys/bin/yosys"


@pytest.fixture(scope="module")
def core():
    return synthesise(YOSYS, SOURCE / "build/synthesis", options=0)


@pytest.fixture(scope="module")
def total(core):
    return total_of(core.use_by_block(2))


def test_there_is_no_latch(total):
    assert total.latches == 0


def test_it_fits(total):
    assert 20_000 < total.luts < 70_000


def test_no_path_is_deep(total):
    assert 4 < total.levels <= 8, " > ".join(total.deepest)


def test_every_table_is_in_block_ram(core):
    tables = r"\.(entries|slot_of|requests|results|cache)$"
    found = {name: kinds for name, kinds in core.rams().items() if re.search(tables, name)}
    # 22 instances of the two table modules, 3 page caches, the PSN map, the slots and the replays.
    assert len(found) == 28, sorted(found)
    assert all(kind.startswith("RAMB") for kinds in found.values() for kind in kinds), found


def test_the_counting_sees_a_latch_a_ram_and_a_deep_path(tmp_path):
    (tmp_path / "known.v").write_text("""
        module known(input clk, gate, write, input [5:0] address, input [35:0] a,
                     output reg held, parity);
          reg bits[0:63];
          always @* if (gate) held = a[0];
          always @(posedge clk) begin
            if (write) bits[address] <= a[1];
            parity <= ^{a[34:0], bits[address] ^ a[35]} ^ gate;
          end
        endmodule""")
    script = "synth_xilinx -family xcup -top known -noiopad -noclkbuf -nowidelut"
    succeeded(run([YOSYS, "-q", "-p", script, "-o", "known.json", "known.v"], cwd=tmp_path))
    netlist = Netlist(tmp_path / "known.json", "known")
    total = total_of(netlist.use_by_block(1))
    # 38 inputs need three levels and eight LUTs, and the RAM takes one more LUT at least.
    assert (total.latches, total.flip_flops, list(netlist.rams())) == (1, 1, ["bits"])
    assert total.levels >= 3 and total.luts >= 9
