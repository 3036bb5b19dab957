"""What can be checked of the Alveo U50 design without Vivado."""

import re
from collections import Counter

from cocotb_runner import listed

from harness import SOURCE, run, succeeded

BOARD = SOURCE / "gateware/boards/alveo_u50"
FOLDERS = ("rtl", "card", "shell", "boards/common", "boards/alveo_u50")
SOURCES = listed(*(f"gateware/{folder}/sources.f" for folder in FOLDERS))

# Stands in for Vivado: prints each command that plain Tcl lacks, and answers those that look up.
RECORDER = """
proc unknown {name args} {
    puts "$name [join $args]"
    if {$name eq "get_property"} {return $::env(SLACK)}
    return [lindex $args end]
}
source $env(SCRIPT)
"""


def run_script(tmp_path, slack):
    (tmp_path / "recorder.tcl").write_text(RECORDER)
    settings = {"SCRIPT": str(BOARD / "build.tcl"), "SLACK": slack}
    return run(["tclsh", tmp_path / "recorder.tcl", tmp_path / "output"], env=settings)


def top_level_bits():
    header = (BOARD / "u50_top.sv").read_text()
    for top, name in re.findall(r"(?:input|output) +logic +(?:\[(\d+):0\])? *(\w+)", header):
        yield from [f"{name}[{bit}]" for bit in range(int(top) + 1)] if top else [name]


def test_the_top_level_passes_the_lint():
    command = ["verilator", "--lint-only", "-Wall", "--top-module", "u50_top"]
    succeeded(run([*command, *SOURCES, BOARD / "vendor_blocks.sv"], cwd=SOURCE, timeout=600))


def test_the_script_reads_every_source_and_gives_each_port_its_own_pin(tmp_path):
    commands = succeeded(run_script(tmp_path, "0.1")).stdout
    assert re.findall(r"read_verilog -sv (.*)", commands) == [str(SOURCE / s) for s in SOURCES]
    placed = re.findall(r"set_property PACKAGE_PIN (\w+) (\S+)", commands)
    assert Counter(port for _, port in placed) == Counter(top_level_bits())
    assert len({pin for pin, _ in placed}) == len(placed)
    assert "write_bitstream" in commands


def test_the_script_makes_no_bitstream_that_misses_timing(tmp_path):
    outcome = run_script(tmp_path, "-0.02")
    assert outcome.returncode != 0 and "timing is not met" in outcome.stderr
    assert "write_bitstream" not in outcome.stdout
