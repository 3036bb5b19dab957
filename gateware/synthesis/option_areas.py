"""Prints what each option adds to a card that has no other, synthesised for UltraScale+."""

import argparse
from pathlib import Path

from area import ROOT, synthesise

# An option's bit, and the modules that it changes. A whole card for each would take an hour.
OPTIONS = {
    "CARD_MEMORY": (1, ["nic_address_switch"]),
    "LOAD_STORE": (2, ["nic_platform"]),
    "STRIDES": (4, ["nic_transactions"]),
    "APPLICATION": (8, ["nic_address_switch", "nic_platform"]),
    "ORDERING": (
        16,
        [
            "nic_scheduler",
            "nic_transactions",
            "nic_sender",
            "nic_completions",
            "nic_expander",
            "nic_sequencer",
        ],
    ),
    "TWO_PORTS": (32, ["nic_steering", "nic_link_in", "nic_ports"]),
    "CONGESTION": (64, ["nic_steering", "nic_notifier", "nic_ports"]),
    "PACKING": (128, ["nic_transactions", "nic_expander", "nic_sequencer"]),
    "LINE_GETS": (256, ["nic_transactions", "nic_completions", "nic_short_answers"]),
}
ONLY_WITH_AN_OPTION = {"nic_notifier"}


def added_by(yosys: Path, bit: int, tops: list[str]) -> tuple[int, int, float]:
    luts, flip_flops, block_rams = 0, 0, 0.0
    for top in tops:
        for sign, options in [(1, bit)] if top in ONLY_WITH_AN_OPTION else [(1, bit), (-1, 0)]:
            netlist = synthesise(yosys, ROOT / "build/synthesis", top, options)
            for use in netlist.use_by_block(1).values():
                luts += sign * use.luts
                flip_flops += sign * use.flip_flops
                block_rams += sign * use.block_rams
    return luts, flip_flops, block_rams


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yosys", type=Path, default=ROOT / "build/yosys/bin/yosys")
    yosys = parser.parse_args().yosys
    print(f"{'option':14}{'LUTs':>8}{'flip-flops':>12}{'RAMB36':>8}")
    for name, (bit, tops) in OPTIONS.items():
        luts, flip_flops, block_rams = added_by(yosys, bit, tops)
        print(f"{name:14}{luts:8,}{flip_flops:12,}{block_rams:8.1f}", flush=True)


if __name__ == "__main__":
    main()
