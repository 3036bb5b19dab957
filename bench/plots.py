"""Draws results as SVG files, with gnuplot."""

import math
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from comparisons import Results, Row, size_text

# A label, then a value for each series; None where a series has none.
Points = Sequence[tuple[str, Sequence[float | None]]]

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def draw(
    folder: Path, title: str, unit: str, series: Sequence[str], points: Points, bars: bool = True
) -> None:
    """Bars start at zero on a linear scale, unless they differ so much that some would vanish."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (re.sub(r"\W+", "-", title.lower()) + ".svg")
    values = [value for _, row in points for value in row if value]
    is_logarithmic = not bars or max(values) > 50 * min(values)
    bottom = 10 ** math.floor(math.log10(min(values) / 1.2)) if is_logarithmic else 0
    style = "histograms" if bars else "linespoints linewidth 2 pointtype 7 pointsize 0.6"
    curves = [
        f"$data using {index + 2}:xticlabels(1) with {style} "
        f"linecolor '{COLOURS[index % len(COLOURS)]}' title {quoted(name)}"
        for index, name in enumerate(series)
        if any(row[index] is not None for _, row in points)
    ]
    script = [
        "set terminal svg size 900,480 noenhanced background 'white' font 'sans,13'",
        f"set output {quoted(path)}",
        f"set title {quoted(title)}; set ylabel {quoted(unit)}; set yrange [{bottom}:]",
        "set key outside; set grid ytics; set border 3; set tics nomirror; set style fill solid",
        "set logscale y" if is_logarithmic else "",
        "set xtics rotate by -20" if len(points) > 3 and bars else "",
        "$data << END",
        *(f'"{label}" ' + " ".join(str(v or "NaN") for v in row) for label, row in points),
        "END",
        f"plot {', '.join(curves)}",
    ]
    subprocess.run(["gnuplot"], input="\n".join(script) + "\n", text=True, check=True)


def figures(results: Results, row: Row) -> list[float | None]:
    times = [results.time(row, library) for library in results.libraries]
    if row.group == "bandwidth":
        return [time and row.size / time for time in times]
    return times


def draw_comparisons(folder: Path, results: Results) -> None:
    """A plot by size for each series, and one for each group's other rows."""
    charts: dict[str, list[Row]] = {}
    for row in results.times:
        charts.setdefault(f"{row.group}: {row.name}" if row.size else row.group, []).append(row)
    for title, rows in charts.items():
        by_size = rows[0].size != 0
        points = [(size_text(r.size) if by_size else r.name, figures(results, r)) for r in rows]
        unit = "GB/s (more is better)" if rows[0].group == "bandwidth" else "ns (less is better)"
        draw(folder, title, unit, results.libraries, points, bars=not by_size)
