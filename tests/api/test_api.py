"""Runs every API program on one machine, with few PEs and with many."""

import pytest

from api.programs import PE_COUNTS, PROGRAMS, SPELLINGS


@pytest.mark.parametrize("pes", PE_COUNTS)
@pytest.mark.parametrize("api_program", PROGRAMS, ids=str)
def test_program(api_program, pes):
    api_program.check(pes)


@pytest.mark.parametrize("api_program", SPELLINGS, ids=str)
def test_generic_spelling(api_program):
    api_program.check(3)


@pytest.mark.parametrize("api_program", PROGRAMS, ids=str)
def test_64_pes_with_1024_descriptors(api_program):
    # The hard limit too, so that neither oshrun nor the library can raise it.
    api_program.check(64, under=["prlimit", "--nofile=1024:1024"])
