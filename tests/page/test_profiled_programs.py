"""The profiler at its limits, and under every routine."""

import pytest

from api.programs import PROFILE, PROGRAMS
from harness import TRANSPORTS, succeeded
from system.profiling import by_routine, line, profiled, read, total


def passes_profiled(api_program, folder, *options):
    """The program's own checks hold, and the report adds up."""
    options = [f"--profile={folder}", *options]
    result = succeeded(api_program.run(3, options=options, env={"STRATA_TEST_SCALE": "0.1"}))
    assert result.stdout.count(" passed ") == 3
    profile = read(folder)
    flows = ("put", "get", "atomic", "collective")
    moved = sum(total(profile["total"], flow, "bytes") for flow in flows)
    assert moved == sum(row["bytes"] for row in profile["routines"])
    assert moved == sum(size[flow]["bytes"] for size in profile["sizes"] for flow in flows)


@pytest.mark.parametrize("api_program", PROGRAMS, ids=str)
def test_profiling_changes_no_result(api_program, tmp_path):
    passes_profiled(api_program, tmp_path)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_program_reads_exact_counts_between_nodes(transport, tmp_path):
    passes_profiled(PROFILE, tmp_path, "--transport", transport, "--virtual-nodes", 2)


def test_totals_stay_exact_beyond_the_limits(program, tmp_path):
    _, profile = profiled(tmp_path, 1, program("profile_limits.c", "-O0"))
    assert profile["job"]["abridged"]
    calls = {name: row["calls"] for name, row in by_routine(profile).items()}
    assert (calls["shmem_malloc"], calls["shmem_long_p"]) == (1028, 1028)
    assert "" in {row["source"] for row in profile["calls"]}
    assert total(profile["spaces"][1], "put") == 1028
    assert sum(site["kind"] != "rest" for site in profile["allocations"]) == 1024
    assert len(profile["spaces"]) == 256
    assert (profile["spaces"][-1]["name"], profile["spaces"][-1]["created"]) == (
        "further spaces",
        3,
    )
    assert sum(total(space, "get") for space in profile["spaces"]) == 256


def test_a_long_run_takes_no_more_memory(program, tmp_path):
    result, profile = profiled(tmp_path, 1, program("profile_limits.c", "-O0"), "long")
    # Eight bytes for each round would be 390 KiB.
    assert int(result.stdout) < 300
    assert not profile["job"]["abridged"]
    assert [space["created"] for space in profile["spaces"]] == [1, 1, 6200]


@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_libraries_and_cxx_have_their_names(program, tmp_path, linking):
    def at(mark):
        return line("profile_objects.cpp", mark)

    library = program("profile_objects.cpp", "-DLIBRARY", "-shared", "-fPIC")
    _, profile = profiled(tmp_path, 3, program("profile_objects.cpp", linking, library))
    sites = {site["name"]: site for site in profile["allocations"]}
    assert set(sites) == {at("library"), "solver::residual", "main::calls"}
    assert sites[at("library")]["stack"] == [at("library"), at("main")]
    assert [total(site, "put") for site in sites.values()] == [3, 3, 3]
    assert at("overload") in {row["source"] for row in profile["calls"]}
