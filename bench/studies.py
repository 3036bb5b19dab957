"""The benchmarks that compare Strata SHMEM with itself."""

import time
from itertools import product
from pathlib import Path
from statistics import median

from comparisons import size_text
from libraries import Library
from plots import draw


def numbers(text: str) -> list[float]:
    return [float(word) for word in text.split()]


def medians(runs: list[list[float]]) -> list[float]:
    return [median(column) for column in zip(*runs, strict=True)]


def spaces(ours: Library, rounds: int, plots: Path) -> None:
    times: dict[str, list[float]] = {}
    for line in ours.run(2, ours.build("spaces")).splitlines():
        case, nanoseconds = line.split()
        times.setdefault(case, []).append(float(nanoseconds))
    print(f"shmem_long_p to the only space: {median(times['only']):.2f} ns")
    for case in ("first", "last"):
        ratio = median(many / one for many, one in zip(times[case], times["only"], strict=True))
        print(f"  to the {case} of 1,000 spaces: {ratio:.2f} times that")


def batching(ours: Library, rounds: int, plots: Path) -> None:
    series = ["no session", "batching", "prefetch alone"]
    print(f"{'random atomic adds by 2 PEs, ns':32}", *(f"{s:>14}" for s in [*series, "gain"]))
    points = []
    for bits, pages in product((24, 26), ("4K", "2M")):
        heap = f"size={(8 << bits >> 20) + 2}M:pgsize={pages}:policy=preferred"
        settings = {"SHMEM_SYMMETRIC_PARTITION0": heap}
        output = ours.run(2, ours.build("batching"), str(bits), settings=settings)
        page_size, *lines = output.splitlines()
        runs = [numbers(line) for line in lines]
        label = f"{size_text(16 << bits)} in pages of {size_text(int(page_size))}"
        gain = median(alone / batched for alone, batched, _ in runs)
        print(f"{label:32}", *(f"{figure:14.1f}" for figure in medians(runs)), f"{gain:14.2f}")
        points.append((label, medians(runs)))
    draw(plots, "batching", "ns for a random update", series, points)


def waiting(ours: Library, rounds: int, plots: Path) -> None:
    policies = ["auto", "yield", "spin"]
    program = ours.build("waiting")
    print("PEs  SHMEM_WAIT_POLICY  barrier, ns     skew, ns  cores busy in a long wait")
    found: dict[int, list[list[float]]] = {}
    for pes in (2, 16):
        runs: dict[str, list[list[float]]] = {policy: [] for policy in policies}
        for policy in policies * rounds:
            output = ours.run(pes, program, settings={"SHMEM_WAIT_POLICY": policy})
            runs[policy].append(numbers(output))
        found[pes] = [medians(runs[policy]) for policy in policies]
        for policy, (barrier, skew, cores) in zip(policies, found[pes], strict=True):
            print(f"{pes:3}  {policy:17}{barrier:13,.0f}{skew:13,.0f}{cores:27.2f}")
    for column, title in enumerate(("waiting: barrier", "waiting: skew")):
        points = [(f"{pes} PEs", [run[column] for run in found[pes]]) for pes in found]
        draw(plots, title, "ns", policies, points)


def scaling(ours: Library, rounds: int, plots: Path) -> None:
    titles = ["job's time, ms", "CPU to start, ms", "PMIx's memory, KiB", "our memory, KiB"]
    program = ours.build("scaling")
    runs: dict[int, list[list[float]]] = {16: [], 50: [], 160: []}
    for pes in list(runs) * rounds:
        start = time.perf_counter()
        cpu_ns, *kib = numbers(ours.run(pes, program))
        runs[pes].append([(time.perf_counter() - start) * 1e3 / pes, cpu_ns / 1e6, *kib])
    found = {pes: medians(runs[pes]) for pes in runs}
    growth = {pes: [a / b for a, b in zip(found[pes], found[16], strict=True)] for pes in found}
    print("for each PE", *(f"{title:>19}" for title in titles))
    for pes, figures in found.items():
        print(f"{pes:7} PEs", *(f"{figure:19,.2f}" for figure in figures))
    print("  16 to 160", *(f"{ratio - 1:+19.0%}" for ratio in growth[160]))
    points = [(f"{pes} PEs", ratios) for pes, ratios in growth.items()]
    series = [title.split(",")[0] for title in titles]
    draw(plots, "scaling", "for each PE, against 16 PEs", series, points)


STUDIES = {"batching": batching, "waiting": waiting, "scaling": scaling, "spaces": spaces}
