"""The benchmarks that every library runs. Within a round they take turns, so a ratio compares runs
that met the same conditions."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from libraries import FLOOR, HERE, OURS, Library

OPERATIONS = ["latency", "bandwidth", "rate", "atomics", "collectives", "locks"]
NAMES = [*OPERATIONS, "threads", "startup", "example"]

# Runs differ by about this much, so a smaller gap is no lead.
TIE = 0.05


@dataclass(frozen=True)
class Row:
    group: str
    name: str
    size: int = 0  # in bytes, where the row is one of a series

    def __str__(self) -> str:
        return f"{self.name}, {size_text(self.size)}" if self.size else self.name


@dataclass
class Results:
    """Nanoseconds by row, library and round."""

    libraries: list[str]
    times: dict[Row, dict[str, list[float]]] = field(default_factory=dict)

    def time(self, row: Row, library: str) -> float | None:
        return median(self.times[row][library]) if library in self.times[row] else None

    def ratio(self, row: Row, peer: str) -> float:
        pairs = zip(self.times[row][peer], self.times[row][OURS], strict=True)
        return median(theirs / ours for theirs, ours in pairs)


Measurements = Iterator[tuple[Row, float]]


def size_text(size: int) -> str:
    for unit, shift in (("GiB", 30), ("MiB", 20), ("KiB", 10)):
        if size >> shift:
            return f"{size >> shift} {unit}"
    return f"{size} B"


def operations(library: Library, group: str) -> Measurements:
    folder = HERE / "operations"
    sources: list[str | Path] = list(folder.glob("*.c"))
    if library.name == FLOOR:
        sources = [folder / f"{name}.c" for name in ("main", "transfers", "atomics")]
        sources += [HERE / "bare/machine.c", f"-I{HERE / 'bare'}"]
    for line in library.run(2, library.build("operations", *sources), group).splitlines():
        if line.startswith(f"{group}\t"):
            _, name, size, nanoseconds = line.split("\t")
            yield Row(group, name, int(size)), float(nanoseconds)


def startup(library: Library) -> Measurements:
    program = library.build("startup")
    start = time.perf_counter_ns()
    library.run(2, program)
    yield Row("startup", "starting and ending a job"), time.perf_counter_ns() - start


def example(library: Library) -> Measurements:
    sources: list[str | Path] = list((HERE.parent / "examples/bfs").glob("*.c"))
    if library.name != OURS:
        sources.append(f"-I{HERE / 'portable'}")
    report = library.run(2, library.build("bfs", *sources), "--scale", "16", "--repeat", "101")
    milliseconds = re.findall(r"^searched +([0-9.]+) ms", report, re.MULTILINE)[0]
    yield Row("example", "breadth-first search of 2^20 edges"), float(milliseconds) * 1e6


def measure(library: Library, name: str) -> Measurements:
    if name not in ("startup", "example"):
        yield from operations(library, name)
    elif library.name != FLOOR:
        yield from startup(library) if name == "startup" else example(library)


def compare(libraries: Sequence[Library], names: Sequence[str], rounds: int) -> Results:
    results = Results([library.name for library in libraries])
    for name in names:
        for turn in range(rounds):
            for library in libraries[:: -1 if turn % 2 else 1]:
                for row, nanoseconds in measure(library, name):
                    times = results.times.setdefault(row, {})
                    times.setdefault(library.name, []).append(nanoseconds)
    return results


def time_text(nanoseconds: float | None) -> str:
    return "" if nanoseconds is None else f"{nanoseconds:,.{1 if nanoseconds < 100 else 0}f}"


def print_table(results: Results) -> None:
    peers = [name for name in results.libraries if name not in (OURS, FLOOR)]
    width = max(len(str(row)) for row in results.times)

    def print_line(title: str, times: list[str], ratios: list[str]) -> None:
        cells = [*(f"{cell:>13}" for cell in times), *(f"{cell:>12}" for cell in ratios)]
        print(f"{title:{width}}", *cells)

    print_line("ns for two PEs", results.libraries, [f"x {peer}" for peer in peers])
    for row in results.times:
        times = [time_text(results.time(row, library)) for library in results.libraries]
        print_line(str(row), times, [f"{results.ratio(row, peer):.2f}" for peer in peers])

    for peer in peers:
        ratios = {row: results.ratio(row, peer) for row in results.times}
        behind = [f"{row} ({ratio:.2f})" for row, ratio in ratios.items() if ratio < 1 - TIE]
        level = sum(abs(ratio - 1) <= TIE for ratio in ratios.values())
        print(
            f"{geometric_mean(ratios.values()):.2f} times as fast as {peer} over {len(ratios)} rows"
            f" (geometric mean); within {TIE:.0%} on {level};",
            f"behind on: {'; '.join(behind)}" if behind else "behind on none",
        )
