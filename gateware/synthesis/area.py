"""Synthesises the card's core, or parts round it, for UltraScale+, and prints what each uses."""

import argparse
import hashlib
import subprocess
import sys
from pathlib import Path

from netlist import Netlist, Use

ROOT = Path(__file__).resolve().parents[2]
CORE = "nic_core"
ALL_OPTIONS = 511

# Wide multiplexers and DSPs are off, since they would hide logic from both counts. The mapper
# minimises delay and then spends any slack on area; a long wire delay makes that delay the levels.
# Its last step, mfs, would save a little more area and may add a level.
SCRIPT = """
read_slang {lists} -D NIC_OPTIONS={options} --top {top}
scratchpad -set synth_xilinx.abc9.W 5000
scratchpad -set abc9.verify 0
scratchpad -set abc9.nomfs 1
synth_xilinx -family xcup -top {top} -flatten -noiopad -noclkbuf -nowidelut -nodsp
"""


def folders_for(top: str) -> list[str]:
    """The folders in gateware whose sources.f hold a module and all that it uses, in order."""
    for folder in ("rtl", "card", "shell"):
        if f"/{top}.sv" in (ROOT / "gateware" / folder / "sources.f").read_text():
            return ["rtl"] if folder == "rtl" else ["rtl", folder]
    sys.exit(f"no module is called {top}; name one of those in gateware/rtl, card or shell")


def synthesise(yosys: Path, folder: Path, top: str = CORE, options: int = ALL_OPTIONS) -> Netlist:
    """Takes minutes, so the result is kept for as long as nothing that made it has changed."""
    lists = [f"gateware/{name}/sources.f" for name in folders_for(top)]
    script = SCRIPT.format(lists=" ".join(f"-f {name}" for name in lists), top=top, options=options)
    made_from = hashlib.sha256(script.encode() + subprocess.check_output([yosys, "-V"]))
    for name in lists:
        for source in (ROOT / name).read_text().split():
            made_from.update((ROOT / source).read_bytes())
    folder /= f"{top}-{options}"
    result = folder / f"{made_from.hexdigest()[:16]}.json"
    if not result.exists():
        print(f"synthesising {top}, which can take minutes", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob("*.json"):
            old.unlink()
        partial, log = folder / "partial.json", folder / "yosys.log"
        script = "; ".join(script.strip().splitlines())
        command = [
            str(yosys),
            "-qq",
            "-l",
            str(log),
            "-p",
            script,
            "-o",
            str(partial),
            "-w",
            "Resizing cell port",
        ]
        if subprocess.run(command, cwd=ROOT, check=False).returncode:
            sys.exit(f"Yosys failed; its whole output is in {log}")
        partial.rename(result)
    return Netlist(result, top)


def total_of(blocks: dict[str, Use]) -> Use:
    deepest = max(blocks.values(), key=lambda use: use.levels)
    return Use(
        luts=sum(use.luts for use in blocks.values()),
        flip_flops=sum(use.flip_flops for use in blocks.values()),
        block_rams=sum(use.block_rams for use in blocks.values()),
        latches=sum(use.latches for use in blocks.values()),
        levels=deepest.levels,
        deepest=deepest.deepest,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yosys", type=Path, default=ROOT / "build/yosys/bin/yosys")
    parser.add_argument("--depth", type=int, default=2, help="of the instances that are blocks")
    parser.add_argument("--paths", action="store_true", help="show each block's deepest path")
    parser.add_argument("--top", nargs="+", default=[CORE], help="modules; several get a row each")
    parser.add_argument("--options", type=int, default=ALL_OPTIONS, help="the sum of those to keep")
    arguments = parser.parse_args()
    folder = ROOT / "build/synthesis"
    tops = {
        top: synthesise(arguments.yosys, folder, top, arguments.options).use_by_block(
            arguments.depth
        )
        for top in arguments.top
    }
    if len(tops) == 1:
        ((top, blocks),) = tops.items()
        subject = f"The core with options {arguments.options}" if top == CORE else top
    else:
        blocks = {top: total_of(parts) for top, parts in tops.items()}
        subject = "Each module by itself"
    total = total_of(blocks)

    print(f"{subject}, synthesised for UltraScale+ (not placed):")
    print(f"{'block':34}{'LUTs':>8}{'flip-flops':>12}{'RAMB36':>8}{'LUT levels':>12}")
    for name, use in (blocks | {"total": total}).items():
        print(f"{name:34}{use.luts:8,}{use.flip_flops:12,}{use.block_rams:8.1f}{use.levels:12}")
        if arguments.paths or use is total:
            print("    deepest:", " > ".join(use.deepest))
    print(f"latches: {total.latches}")


if __name__ == "__main__":
    main()
