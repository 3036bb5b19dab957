"""The API programs, with themselves and the library built under the sanitizers."""

import pytest

from api.programs import PROFILE, PROGRAMS, SPELLINGS, THREADS
from harness import BUILD, run, succeeded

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


@pytest.mark.parametrize("tree", [ASAN, TSAN], ids=["asan", "tsan"])
def test_the_profiler(tree, tmp_path):
    result = succeeded(PROFILE.run(3, options=[f"--profile={tmp_path}"], tree=tree, env=ENV))
    assert "strata: profile of" in result.stderr
