"""Checked mode names each fault in one line, and leaves a correct program alone."""

import re
import shutil

import pytest

from api.programs import THREADS, Program
from harness import BUILD, OSHCC, oshrun, run, succeeded
from system.check_faults import FAULTS, FILES, MEMORY, assert_is_found, build, pattern

CHECK = {"SHMEM_CHECK": "1"}


@pytest.mark.parametrize("case", FAULTS)
def test_fault(program, case):
    assert_is_found(program, case)


@pytest.mark.parametrize("file", FILES)
def test_what_only_looks_wrong_draws_no_complaint(program, file):
    assert succeeded(oshrun(4, "--check", build(program, file), "correct")).stderr == ""


@pytest.mark.parametrize("api_program", [Program("heap"), Program("deprecated"), THREADS], ids=str)
def test_api_programs_draw_no_complaint(api_program):
    api_program.check(3, env=CHECK | {"STRATA_TEST_SCALE": "0.1"})


@pytest.mark.parametrize(
    "example", ["bfs/bfs --scale 8 --repeat 1", "stencil 30 20", "attach", "team_spaces"]
)
def test_the_examples_draw_no_complaint(example):
    name, *arguments = example.split()
    result = oshrun(3, "--check", BUILD / "examples" / name, *arguments)
    assert succeeded(result).stderr == ""


def test_threads_may_resize_blocks_in_one_space(program):
    command = ["--check", "--bind-to", "none", program("resizing_threads.c")]
    assert succeeded(oshrun(1, *command, env={"SHMEM_WARN_WHEN_FULL": "0"})).stderr == ""


def assert_warns(program, file, case, *messages):
    result = succeeded(oshrun(4, "--check", build(program, file), case))
    lines = sorted(result.stderr.splitlines(), key=lambda line: line.split(":")[1])
    assert len(lines) == len(messages), result.stderr
    for line, message in zip(lines, messages, strict=True):
        assert re.fullmatch(pattern(file, case, message), line)


def test_leaks_are_listed_once_and_largest_first(program):
    assert_warns(
        program,
        "check_memory.c",
        "leaks",
        "PE 0: warning: shmem_calloc (@): a block of 1 MiB was never freed",
        "PE 0: warning: shmem_malloc (@): 3 blocks, 3 KiB in all, were never freed",
        "PE 3: warning: shmem_space_malloc (@): a block of 8 bytes was never freed",
    )


@pytest.mark.parametrize("ending", ["shmem_finalize();", ""], ids=["finalizes", "exits"])
def test_what_an_exit_handler_frees_is_no_leak(tmp_path, ending):
    (tmp_path / "app.c").write_text(
        "#include <shmem.h>\n#include <stdlib.h>\nstatic void *block;\n"
        f"static void end(void) {{ shmem_free(block); {ending} }}\n"
        "int main(void) { atexit(end); shmem_init(); block = shmem_malloc(8);\n"
        "shmem_malloc(16); }\n"
    )
    succeeded(run([OSHCC, "-g", "app.c", "-o", "app"], cwd=tmp_path))
    assert succeeded(oshrun(2, "--check", tmp_path / "app")).stderr == (
        "strata: PE 0: warning: shmem_malloc (app.c:6): a block of 16 bytes was never freed\n"
    )


def test_a_program_may_fill_the_heap_that_it_asked_for(program):
    script = 'test "$PMIX_RANK" = 1 && export SHMEM_CHECK=1; exec "$@"'
    command = ["sh", "-c", script, "sh", build(program, "check_memory.c"), "full_heap"]
    assert succeeded(oshrun(2, *command, env={"SHMEM_SYMMETRIC_SIZE": "64M"})).stderr == ""


def test_more_contexts_than_requested_draw_one_warning(program):
    assert_warns(
        program,
        "check_handles.c",
        "too_many_contexts",
        "PE 3: warning: shmem_team_create_ctx (@): the team now has 3 contexts and was split with "
        "num_contexts = 2, so another library may refuse this one; "
        "ask for as many as exist at once",
    )


@pytest.mark.parametrize("case", ["index_one_too_high", "put_after_free", "leaks"])
@pytest.mark.parametrize("env", [{}, {"SHMEM_CHECK": "0"}], ids=["unset", "0"])
def test_nothing_is_checked_unless_asked(program, env, case):
    assert succeeded(oshrun(4, build(program, "check_memory.c"), case, env=env)).stderr == ""


def test_one_pe_that_asks_has_the_whole_job_checked(program):
    script = 'test "$PMIX_RANK" = 1 && export SHMEM_CHECK=1; exec "$@"'
    result = oshrun(4, "sh", "-c", script, "sh", build(program, "check_memory.c"), "put_past_end")
    expected = pattern("check_memory.c", "put_past_end", MEMORY["put_past_end"])
    assert re.fullmatch(expected, result.stderr.strip())


def test_it_needs_no_launcher(program):
    result = run([build(program, "check_memory.c"), "double_free"], env=CHECK)
    expected = pattern("check_memory.c", "double_free", "PE 0: " + MEMORY["double_free"])
    assert (result.returncode, bool(re.fullmatch(expected, result.stderr.strip()))) == (1, True)


@pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="Open MPI is not installed")
def test_under_another_launcher(program, tmp_path):
    file, case = "check_collectives.c", "malloc_size"
    mpirun = "mpirun.openmpi --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo -np 4"
    env = CHECK | {"TMPDIR": str(tmp_path)}
    result = run([*mpirun.split(), build(program, file), case], env=env)
    assert result.returncode != 0
    assert re.search(pattern(file, case, FILES[file][case]), result.stderr), result.stderr


def test_with_the_profiler_on_too(program, tmp_path):
    profile = f"--profile={tmp_path}/profile.html"
    assert_is_found(program, "two_teams", profile)
    succeeded(oshrun(4, "--check", profile, build(program, "check_collectives.c"), "correct"))


def test_a_long_list_of_leaks_is_cut_short(tmp_path):
    calls = "".join(f"shmem_malloc({size});\n" for size in range(1, 24))
    (tmp_path / "app.c").write_text(
        f"#include <shmem.h>\nint main(void) {{ start_pes(0);\n{calls}}}\n"
    )
    succeeded(run([OSHCC, "-g", "app.c", "-o", "app"], cwd=tmp_path))
    lines = succeeded(oshrun(2, "--check", tmp_path / "app")).stderr.splitlines()
    assert len(lines) == 21
    assert lines[0].endswith("shmem_malloc (app.c:25): a block of 23 bytes was never freed")
    assert lines[20].endswith("from other lines, 3 blocks, 6 bytes in all, were never freed")
