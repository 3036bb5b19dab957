"""Proves each harness in gateware/formal by induction, and shows that a fault would be found."""

import shutil

import pytest

from harness import SOURCE, run, succeeded

TOOLS = SOURCE / "build/yosys/bin"
RTL = [SOURCE / line for line in (SOURCE / "gateware/rtl/sources.f").read_text().split()]
# Every entry of a table is treated alike, so few suffice. Widths of PSNs and addresses are real.
SIZES = "-D NIC_QUEUES=2 -D NIC_CHANNELS=2 -D NIC_REGIONS=4"
STEPS = 3

# For each proof: a file, some text in it, and what makes it wrong.
FAULTS = {
    "fifo": ("nic_fifo.sv", "pop || write_q + 1'b1 != read_q", "pop || write_q != read_q"),
    "deep_fifo": ("nic_deep_fifo.sv", "= commit_q != read_q &&", "= write_q != read_q &&"),
    "psn_window": ("nic_psn_window.sv", "distance[23:WindowBits]", "distance[22:WindowBits]"),
    "window_limit": ("nic_sender.sv", " + cost_of(packet_q.request)", ""),
    "at_most_once": ("nic_sequencer.sv", "? ActReplay :", "? ActAtomic :"),
    "replay": ("nic_replay.sv", "result_q.psn == psn_i", "result_q.psn[7:0] == psn_i[7:0]"),
    "region_check": ("nic_region_check.sv", "&& !too_high_q", ""),
}


def model_of(name, sources, folder):
    files = " ".join(map(str, [*sources, SOURCE / f"gateware/formal/prove_{name}.sv"]))
    model = folder / "model.smt2"
    script = (
        f"read_slang {SIZES} --top prove_{name} {files}; prep -top prove_{name}; memory_map;"
        f" async2sync; chformal -lower; setundef -anyseq; opt_clean; dffunmap; write_smt2 {model}"
    )
    succeeded(run([TOOLS / "yosys", "-q", "-p", script], timeout=300))
    assert "yosys-smt2-assert" in model.read_text()
    return model


def solve(model, steps, *options):
    # Z3 bit-blasts only when it is not incremental, and is then a hundred times as fast.
    solver = ["-s", "z3", "--noincr", "--unroll", "--logic", "QF_BV", "--noprogress"]
    return run([TOOLS / "yosys-smtbmc", *solver, "-t", steps, *options, model], timeout=900).stdout


def test_every_harness_is_listed():
    harnesses = (SOURCE / "gateware/formal").glob("prove_*.sv")
    assert {path.stem.removeprefix("prove_") for path in harnesses} == set(FAULTS)


@pytest.mark.parametrize("name", FAULTS)
def test_holds_for_ever(name, tmp_path):
    model = model_of(name, RTL, tmp_path)
    assert "Status: PASSED" in solve(model, STEPS, "--presat")
    assert "Status: PASSED" in solve(model, STEPS, "-i")


@pytest.mark.parametrize("name", FAULTS)
def test_finds_a_fault(name, tmp_path):
    file, right, wrong = FAULTS[name]
    sources = [shutil.copy(source, tmp_path) for source in RTL]
    text = (tmp_path / file).read_text()
    assert text.count(right) == 1
    (tmp_path / file).write_text(text.replace(right, wrong))
    assert "Assert failed" in solve(model_of(name, sources, tmp_path), 8)
