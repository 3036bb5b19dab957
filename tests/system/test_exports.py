"""The library exports what the headers declare and nothing else, and a profiler can wrap it."""

import hashlib
import re

import pytest

from api.programs import HUGE, PROGRAMS
from harness import OSHCC, PREFIX, SOURCE, oshrun, run, succeeded

# OpenSHMEM 1.6 names this many routines. The digest is of their names, sorted, one to a line.
STANDARD_ROUTINES = 1788
STANDARD_DIGEST = "03bf532d628b28a0f520ae0b91ab6d99d08653296f1603bc3f2af303b111fb7a"

EXTENSION = re.compile(
    r"shmemx_|shmem_(space_|partition_|create_spaces$|ctx_set_space$)"
    r"|shmem_u?short_(wait_until|test)_(all|any|some)"
)


def symbols(binary, *options):
    """Maps each dynamic symbol, without its version, to nm's letter for its type."""
    listing = succeeded(run(["nm", "--dynamic", "--portability", *options, binary])).stdout
    rows = (line.split() for line in listing.splitlines())
    return {row[0].partition("@")[0]: row[1] for row in rows}


@pytest.fixture(scope="module")
def declared():
    """The routines that the installed headers declare, profiling twins included."""
    command = [OSHCC, "-E", "-P", "-std=c99", "-x", "c", "-"]
    text = succeeded(run(command, stdin="#include <shmemx.h>\n#include <pshmem.h>\n")).stdout
    text = text.replace("__attribute__((__noreturn__))", "")
    return set(re.findall(r"\bextern\b[^;(]*?(\w+)\s*\(", text))


@pytest.fixture(scope="module")
def routines(declared):
    return {name for name in declared if not name.startswith("p")}


@pytest.fixture(scope="module")
def exported():
    # An absolute symbol is the name of a version.
    table = symbols(PREFIX / "lib/libshmem.so", "--defined-only")
    return {name: kind for name, kind in table.items() if kind != "A"}


def test_the_headers_declare_the_whole_standard(routines):
    standard = sorted(name for name in routines if not EXTENSION.match(name))
    assert len(standard) == STANDARD_ROUTINES
    listing = "".join(f"{name}\n" for name in standard)
    assert hashlib.sha256(listing.encode()).hexdigest() == STANDARD_DIGEST


def test_every_routine_is_declared_with_its_twin(declared, routines):
    assert declared - routines == {f"p{name}" for name in routines}


def test_exactly_the_declared_routines_are_exported(declared, exported):
    # The one exception works round a fault in Open MPI 5.
    assert set(exported) == declared | {"PMIx_Initialized"}


def test_only_functions_are_exported(exported):
    assert {name for name, kind in exported.items() if kind not in "TWi"} == set()


def test_a_profiler_may_replace_any_routine(routines, exported):
    assert {name for name in routines if exported[name] != "W"} == set()


def test_the_library_never_calls_a_routine_that_a_profiler_may_replace(routines):
    relocations = succeeded(run(["readelf", "--relocs", "--wide", PREFIX / "lib/libshmem.so"]))
    assert routines & set(re.findall(r"\w+", relocations.stdout)) == set()


def test_the_api_programs_call_every_routine(routines):
    called = set()
    for api_program in (*PROGRAMS, HUGE):
        called |= set(symbols(api_program.path(), "--undefined-only"))
    assert routines - called == set()


PROFILER = SOURCE / "tests/system/programs/export_profiler.c"
CALLS = "init 1, malloc 1, free 1, p 3, put 0, atomic_inc 1, quiet 1, barrier_all 2, team_sync 0"


def check_profile(result):
    assert sorted(succeeded(result).stdout.splitlines()) == [f"PE {pe}: {CALLS}" for pe in range(3)]


def test_a_linked_profiler_sees_the_programs_calls_and_no_others(program):
    check_profile(oshrun(3, program("export_profiled.c", PROFILER)))


def test_a_preloaded_profiler_sees_the_same(program):
    profiler = program("export_profiler.c", "-shared", "-fPIC")
    check_profile(oshrun(3, "env", f"LD_PRELOAD={profiler}", program("export_profiled.c")))
