"""Fixtures that every suite shares."""

import functools
import signal

import pytest

from harness import OSHCC, OSHCXX, SOURCE, run, succeeded


def pytest_configure():
    """A background job or nohup ignores these, and the programs under test would inherit that."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """program(NAME, *FLAGS) builds tests/system/programs/NAME once and returns its path."""

    @functools.cache
    def build(name, *flags):
        source = SOURCE / "tests/system/programs" / name
        output = tmp_path_factory.mktemp("program") / source.stem
        compiler = OSHCXX if source.suffix == ".cpp" else OSHCC
        succeeded(run([compiler, "-O2", "-g", "-pthread", source, "-o", output, *flags]))
        return output

    return build
