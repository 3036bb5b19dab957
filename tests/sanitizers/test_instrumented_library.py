"""The API programs, with themselves and the library built under the sanitizers."""

import pytest

from api.programs import PROFILE, PROGRAMS, SPELLINGS, THREADS, Program
from harness import BUILD, SOURCE, oshrun, run, succeeded

ASAN = BUILD.parent / "asan"
TSAN = BUILD.parent / "tsan"

ENV = {
    "STRATA_TEST_SCALE": "0.25",
    "ASAN_OPTIONS": "detect_stack_use_after_return=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


@pytest.mark.parametrize(
    ("tree", "hooks"),
    [(ASAN, ["__asan_report_", "__ubsan_handle_"]), (TSAN, ["__tsan_write"])],
    ids=["asan", "tsan"],
)
def test_the_programs_load_an_instrumented_library(tree, hooks):
    library = tree / ".libs/libshmem.so"
    assert str(library) in succeeded(run(["ldd", THREADS.path(tree)])).stdout
    for binary in (library, THREADS.path(tree)):
        imports = succeeded(run(["nm", "--dynamic", "--undefined-only", binary])).stdout
        assert all(hook in imports for hook in hooks), binary


@pytest.mark.parametrize("pes", [1, 4])
@pytest.mark.parametrize("api_program", PROGRAMS, ids=str)
def test_address_and_undefined_behaviour(api_program, pes):
    api_program.check(pes, tree=ASAN, env=ENV)


@pytest.mark.parametrize("api_program", SPELLINGS, ids=str)
def test_generic_spelling(api_program):
    api_program.check(2, tree=ASAN, env=ENV)


@pytest.mark.parametrize("pes", [1, 2, 3])
def test_data_races(pes):
    THREADS.check(pes, tree=TSAN, env=ENV)


def test_data_races_with_the_thread_of_batching_sessions():
    Program("batching").check(2, tree=TSAN, env=ENV)


@pytest.mark.parametrize("watched", [False, True], ids=["plain", "watched"])
@pytest.mark.parametrize(
    ("tree", "sanitizer"), [(ASAN, "address"), (TSAN, "thread")], ids=["asan", "tsan"]
)
def test_threads_that_make_and_destroy_teams_and_spaces(
    program, tree, sanitizer, watched, tmp_path
):
    first, *others = sorted((SOURCE / "tests/system/programs/soak").glob("*.c"))
    soak = program(first, *others, f"-fsanitize={sanitizer}")
    env = ENV | {"LD_LIBRARY_PATH": str(tree / ".libs"), "SHMEM_SYMMETRIC_SIZE": "2M"}
    assert str(tree) in succeeded(run(["ldd", soak], env=env)).stdout
    tools = ["--check", f"--profile={tmp_path}"] if watched else []
    result = succeeded(oshrun(2, *tools, soak, 1, 0, 4, env=env))
    assert result.stdout.count("had right answers") == 2


@pytest.mark.parametrize("tree", [ASAN, TSAN], ids=["asan", "tsan"])
def test_the_profiler(tree, tmp_path):
    result = succeeded(PROFILE.run(3, options=[f"--profile={tmp_path}"], tree=tree, env=ENV))
    assert "strata: profile of" in result.stderr
