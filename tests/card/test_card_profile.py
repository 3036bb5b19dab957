"""Profiles of jobs on simulated cards."""

from card.jobs import on_cards
from harness import needs_simulator, succeeded
from system.profiling import check_known_traffic, read, total

pytestmark = needs_simulator


def test_traffic_is_exact(program, tmp_path):
    succeeded(on_cards(4, f"--profile={tmp_path}", program("profile_traffic.c"), nodes=2))
    check_known_traffic(read(tmp_path), [0, 0, 1, 1])


def test_a_job_that_is_cut_short_has_a_profile(program, tmp_path):
    result = on_cards(3, f"--profile={tmp_path}", program("profile_cases.c"), "all_global_exit")
    assert result.returncode == 7
    assert [total(pe, "put") for pe in read(tmp_path)["pes"]] == [5, 5, 5]
