"""What a profile counts. The suite `page` has the browser, large jobs and the limits."""

import re
import shutil

import pytest

from api.programs import PROFILE
from harness import needs_transport, run, succeeded
from system.profiling import (
    ODD_ARGUMENTS,
    ODD_LINE,
    ODD_VARIABLE,
    by_routine,
    check_known_traffic,
    line,
    profiled,
    read,
    site_mark,
    total,
)

MILLISECOND = 10**6


def at(mark):
    return line("profile_traffic.c", mark)


@pytest.fixture(scope="module")
def known(program, tmp_path_factory):
    return profiled(tmp_path_factory.mktemp("known"), 5, program("profile_traffic.c"))


def test_traffic_is_exact(known):
    check_known_traffic(known[1], [0] * 5)


def test_checking_adds_no_traffic(program, tmp_path):
    _, profile = profiled(tmp_path, 3, "--check", program("profile_traffic.c"))
    check_known_traffic(profile, [0] * 3)


def test_a_resized_block_keeps_its_line_beside_other_threads(program, tmp_path):
    _, profile = profiled(tmp_path, 1, "--bind-to", "none", program("resizing_threads.c", "-O0"))
    (site,) = (row for row in profile["allocations"] if total(row, "put"))
    assert (site["blocks"], total(site, "put")) == (240000, 480000)
    assert site["peak"] <= 12 * 4096


def test_another_launcher_needs_only_the_variable(program, tmp_path):
    mpirun = shutil.which("mpirun.openmpi") or pytest.skip("Open MPI's mpirun is not installed")
    command = [mpirun, "--allow-run-as-root", "--oversubscribe", "-np", 2]
    env = {"SHMEM_PROFILE": "1", "OMPI_MCA_oob_tcp_if_include": "lo"}
    succeeded(run([*command, program("profile_traffic.c")], env=env, cwd=tmp_path))
    check_known_traffic(read(tmp_path), [0, 0])


def test_calls_are_counted_by_routine_and_by_line(known):
    profile = known[1]
    calls = {name: row["calls"] for name, row in by_routine(profile).items()}
    assert calls["shmem_long_put"] == 5 * (1 + 2 + 3 + 4 + 1)
    assert calls["shmem_barrier_all"] == 5 * 5
    assert calls["shmem_putmem"] == calls["shmem_quiet"] == calls["shmem_finalize"] == 5
    assert "shmem_pcontrol" not in calls
    (puts,) = (row for row in profile["calls"] if row["routine"] == "shmem_long_put")
    assert (puts["source"], puts["pes"], puts["calls"]) == (at("puts"), 5, 55)
    for figure in ("calls", "ns"):
        for table in ("routines", "calls", "pes"):
            assert sum(row[figure] for row in profile[table]) == profile["total"][figure]
    for pe in profile["pes"]:
        assert pe["waited_ns"] <= pe["ns_in"]["collective"] <= pe["ns"]
        assert pe["ns"] + pe["measuring_ns"] <= pe["profiled_ns"]


def test_allocations_are_ranked_by_remote_traffic_per_byte(known):
    sites = {site_mark(site): site for site in known[1]["allocations"]}
    ranked = ["hot", "hits", "arrived", "grown", "table", "served", "out", "cold"]
    assert list(sites)[: len(ranked)] == ranked
    assert sites["hot"]["stack"] == [at("inlined_wrapper"), at("hot")]
    assert sites["out"]["stack"] == [at("wrapper"), at("out")]
    sizes = {
        mark: (site["blocks"], site["peak"], site["footprint"]) for mark, site in sites.items()
    }
    assert sizes["grown"] == (1, 1024, 5 * 1024)
    assert sizes["served"] == (1, 512, 3 * 512)
    assert sizes["hits"] == (1, 4, 5 * 4)
    assert sizes["rest"] == (0, 0, 0)


def test_spaces_have_their_peak_use(known):
    _, heap, made = known[1]["spaces"]
    live = 2**16 + 256 + 2**20 + 2**12 + 2**17 + 16
    assert (heap["name"], heap["owners"], heap["peak"]) == ("default heap", 5, live + 2**22)
    assert (made["owners"], made["created"], made["size"], made["peak"]) == (3, 1, 2**20, 512)
    assert made["stack"][0] == at("space")


def test_copies_of_a_line_on_different_pes_share_a_row(program, tmp_path):
    _, profile = profiled(tmp_path, 3, program("profile_cases.c"), "two_paths")
    assert [space["owners"] for space in profile["spaces"]] == [3, 3, 3]
    blocks = [site["footprint"] for site in profile["allocations"] if site["kind"] == "blocks"]
    assert blocks == [3 * 32, 3 * 16]


def test_the_summary_is_short_and_goes_to_stderr(known):
    result, _ = known
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) <= 15
    assert result.stderr.startswith("strata: profile of profile_traffic: 5 PEs on 1 node, ")
    hottest = f"hottest  {at('inlined_wrapper')} from {at('hot')} (256 bytes): 39.1 remote bytes"
    assert hottest in result.stderr
    assert "5.1 MiB of 4 GiB in default heap" in result.stderr
    assert re.search(r"page     /.*/shmem-profile\.html\n", result.stderr)


def test_a_stripped_program_has_the_same_totals(program, tmp_path, known):
    stripped = tmp_path / "stripped"
    succeeded(run(["strip", "-o", stripped, program("profile_traffic.c")]))
    _, profile = profiled(tmp_path, 5, stripped)
    assert profile["map"] == known[1]["map"]
    assert re.fullmatch(r"stripped\+0x[0-9a-f]+", profile["allocations"][0]["name"])
    assert "variable" not in {site["kind"] for site in profile["allocations"]}
    assert profile["spaces"][0]["traffic"] == known[1]["spaces"][0]["traffic"]


@pytest.mark.parametrize(
    ("layout", "env"),
    [
        pytest.param((), {}, id="one clock"),
        pytest.param(
            ("--transport", "ucx"), {"OWN_CLOCKS": "1"}, id="four", marks=needs_transport("ucx")
        ),
    ],
)
def test_skew_names_the_late_pe(program, tmp_path, layout, env):
    _, profile = profiled(tmp_path, 4, *layout, program("profile_cases.c"), "uneven", env=env)
    rows = {row["source"]: row for row in profile["calls"]}
    for row, late, times in (
        (rows[line("profile_cases.c", "barrier")], 2, 2),
        (rows[line("profile_cases.c", "broadcast")], 1, 1),
        (by_routine(profile)["shmem_finalize"], 3, 1),
    ):
        skew = row["skew"]
        assert skew["latest"] == {"pe": late, "times_last": times, "calls": times}
        # The PE sleeps for 300 ms, and clocks differ by hours.
        assert 100 * MILLISECOND < skew["mean_ns"] <= skew["worst_ns"] < 120_000 * MILLISECOND
        assert 3 * times * 100 * MILLISECOND < skew["waited_ns"] <= row["ns"]


@pytest.mark.parametrize("pes", [1, 3])
def test_a_program_reads_exact_counts(tmp_path, pes):
    result = succeeded(PROFILE.run(pes, options=[f"--profile={tmp_path}"]))
    assert result.stdout.count("passed") == pes
    assert by_routine(read(tmp_path))["shmem_putmem"]["calls"] == 3 * pes


def test_names_stay_text(program, tmp_path):
    result, profile = profiled(tmp_path, 2, program("profile_names.c"), *ODD_ARGUMENTS)
    assert profile["job"]["command"][1:] == list(ODD_ARGUMENTS.values())
    assert {site["name"] for site in profile["allocations"]} == {ODD_LINE, ODD_VARIABLE}
    data = (tmp_path / "shmem-profile.json").read_text()
    assert "<" not in data
    assert data in (tmp_path / "shmem-profile.html").read_text()
    assert ODD_LINE.replace("\x1b", "\\x1b") in result.stderr
