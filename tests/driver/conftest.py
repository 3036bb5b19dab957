"""Two guests serve the whole suite: the first runs Linux 6.12, and the second 6.1."""

import contextlib
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from driver.lan import Lan
from driver.machines import BRIDGE, CardGuest, on_both
from guests.kernels import kernel
from harness import OSHCC, PREFIX, SOURCE, run, succeeded

SERIES = ["6.12", "6.1"]

# Loading a shared library takes a guest longer than most of these take to run.
PROGRAMS = {
    "guards": ["guards.c", "card.c", "-static"],
    "memory": ["memory.c", "card.c", "-static"],
    "options": ["options.c", "card.c", "-static"],
    "lifetime": ["lifetime.c", "card.c", "-static"],
    "exchange-card": ["exchange.c", "end_card.c", "card.c", "-static"],
    "exchange-verbs": ["exchange.c", "end_verbs.c", "-libverbs"],
    "job": ["job.c", "-lnuma"],
}


@pytest.fixture(scope="session")
def folder():
    """What the guests share. An ordinary user can enter it, unlike pytest's own folders."""
    with tempfile.TemporaryDirectory(prefix="strata-driver-") as name:
        Path(name).chmod(0o1777)
        yield Path(name)


@pytest.fixture(scope="session")
def module_builds(folder):
    """What kbuild printed for each kernel, as it built the installed source with every check."""

    def build(series):
        shutil.copytree(PREFIX / "share/strata-shmem/driver", folder / series)
        return kernel(series).build_module(folder / series, "W=1", "C=2")

    with ThreadPoolExecutor() as pool:
        return dict(zip(SERIES, pool.map(build, SERIES), strict=True))


def install_programs(folder):
    """The guests' user may be unable to reach the installed tree, so it gets a copy."""
    shutil.copytree(PREFIX, folder / "install", symlinks=True)
    for name, inputs in PROGRAMS.items():
        compiler = OSHCC if name == "job" else "cc"
        flags = ["-O1", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", f"-I{SOURCE}"]
        command = [compiler, *flags, *inputs, "-o", folder / name]
        succeeded(run(command, cwd=Path(__file__).with_name("programs")))


@pytest.fixture(scope="session")
def lan():
    with contextlib.closing(Lan()) as switch:
        yield switch


@pytest.fixture(scope="session")
def booted(folder, module_builds, lan):
    if not BRIDGE.exists():
        pytest.skip(f"{BRIDGE.name} was not built; it needs Verilator, and ./dev test driver")
    with contextlib.ExitStack() as stack:
        pair = [
            stack.enter_context(CardGuest(folder, series, number, lan))
            for number, series in enumerate(SERIES, 1)
        ]
        lan.start()
        install_programs(folder)
        on_both(pair, CardGuest.set_up)
        yield pair


@pytest.fixture
def guests(booted, lan):
    """Both guests. After every test, neither has a pinned page or has seen a kernel warning."""
    lan.loss = 0
    lan.datagrams.clear()
    yield booted
    on_both(booted, CardGuest.check_kernel)


@pytest.fixture(params=range(len(SERIES)), ids=SERIES)
def guest(request, guests):
    """Each guest in turn. Its `other` is the other one."""
    chosen = guests[request.param]
    chosen.other = guests[1 - request.param]
    return chosen
