"""The command line of ./dev bench."""

import argparse
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import comparisons
from libraries import FLOOR, HERE, OURS, Library
from plots import draw_comparisons
from studies import STUDIES

BUILD = HERE.parent / "build/default"
NAMES = [*comparisons.NAMES, *STUDIES, "nic"]


def nic() -> None:
    """Counts cycles of the card's RTL, so the figures do not depend on this machine."""
    if not (BUILD / "gateware/sim/model").exists():
        print("the card: not measured, since it was not built; install Verilator 5 and rebuild")
        return
    subprocess.run(["make", "-s", f"-j{os.cpu_count()}", "-C", BUILD, "bench/nic"], check=True)
    if status := subprocess.run([BUILD / "bench/nic"], check=False).returncode:
        raise SystemExit(status)


def assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"'{text}' lacks a name or a value; write NAME=VALUE")
    return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("prefix", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"any of {', '.join(NAMES)}; peers is all up to example (default: all)",
    )
    parser.add_argument("--rounds", type=int, default=5, help="runs of each (default: 5)")
    parser.add_argument(
        "--peer",
        type=assignment,
        action="append",
        default=[],
        metavar="NAME=PREFIX",
        help="compare with the library whose compiler is PREFIX/bin/oshcc too",
    )
    parser.add_argument(
        "--launcher",
        type=assignment,
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="what starts that peer's jobs, given -np N (default: PREFIX/bin/oshrun)",
    )
    parser.add_argument("--plots", type=Path, default=HERE.parent / "build/bench", metavar="FOLDER")
    arguments = parser.parse_intermixed_args()

    if unknown := [name for name in arguments.names if name not in [*NAMES, "peers"]]:
        parser.error(f"there is no benchmark '{unknown[0]}'; choose from {', '.join(NAMES)}")
    if "peers" in arguments.names:
        arguments.names += comparisons.NAMES
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if {OURS, FLOOR} & set(dict(arguments.peer)):
        parser.error(f"the names {OURS} and {FLOOR} are taken; give the peer another")
    named = {name: Path(prefix).expanduser() for name, prefix in arguments.peer}
    arguments.prefixes = {OURS: arguments.prefix, "Open MPI": Path("/usr")} | named
    for name, prefix in named.items():
        if not (prefix / "bin/oshcc").exists():
            parser.error(f"{prefix}/bin/oshcc does not exist; say where {name} is installed")
    if unknown := [name for name, _ in arguments.launcher if name not in arguments.prefixes]:
        parser.error(f"--launcher names {unknown[0]}, which is no peer; add it with --peer")
    return arguments


def libraries_of(arguments: argparse.Namespace, scratch: Path) -> list[Library]:
    launchers = {name: shlex.split(command) for name, command in arguments.launcher}
    found = [
        Library(
            name,
            prefix / "bin/oshcc",
            launchers.get(name, [prefix / "bin/oshrun"]),
            scratch / str(number),
        )
        for number, (name, prefix) in enumerate(arguments.prefixes.items())
    ]
    return [*found, Library(FLOOR, "cc", [], scratch / FLOOR)]


def main() -> None:
    arguments = parse_arguments()
    wanted = [name for name in NAMES if name in (arguments.names or NAMES)]
    with tempfile.TemporaryDirectory() as scratch:
        libraries = libraries_of(arguments, Path(scratch))
        if compared := [name for name in wanted if name in comparisons.NAMES]:
            results = comparisons.compare(libraries, compared, arguments.rounds)
            comparisons.print_table(results)
            draw_comparisons(arguments.plots, results)
        for name in STUDIES:
            if name in wanted:
                print(flush=True)
                STUDIES[name](libraries[0], arguments.rounds, arguments.plots)
    if set(wanted) - {"spaces", "nic"}:
        print(f"the plots are in {arguments.plots}", flush=True)
    if "nic" in wanted:
        nic()


if __name__ == "__main__":
    main()
