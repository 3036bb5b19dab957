"""Builds and runs the benchmarks with any installed OpenSHMEM library, or with none."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
OURS, FLOOR = "Strata", "floor"
TIME_LIMIT = 300

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_memory": "^patcher",  # Debian's build crashes at exit with it
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "UCX_NET_DEVICES": "lo",
}


def output_of(command: Sequence[str | Path], settings: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            env=ENVIRONMENT | (settings or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        sys.exit(f"bench: {error}")
    if done.returncode != 0:
        sys.exit(f"{done.stderr}bench: {shlex.join(words)} ended with status {done.returncode}")
    return done.stdout


@dataclass(frozen=True)
class Library:
    name: str
    compiler: str | Path
    launcher: Sequence[str | Path]  # empty for the floor, which forks its second process
    scratch: Path

    def build(self, name: str, *arguments: str | Path) -> Path:
        program = self.scratch / name
        if not program.exists():
            self.scratch.mkdir(exist_ok=True)
            flags = ["-O2", "-D_GNU_SOURCE", "-pthread"]
            output_of([self.compiler, *flags, *(arguments or [HERE / f"{name}.c"]), "-o", program])
        return program

    def run(self, pes: int, *command: str | Path, settings: dict[str, str] | None = None) -> str:
        launch = [*self.launcher, "-np", str(pes)] if self.launcher else []
        return output_of([*launch, *command], settings)
