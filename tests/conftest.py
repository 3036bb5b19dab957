"""Fixtures that every suite shares."""

import functools

import pytest

from harness import OSHCC, OSHCXX, SOURCE, run, succeeded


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
