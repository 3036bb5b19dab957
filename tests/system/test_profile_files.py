"""Where a profile is written, and what becomes of it when a job does not end well."""

import os
import stat

import pytest

from harness import needs_transport, oshrun, run, succeeded
from system.profiling import read, total

DEFAULT = ["shmem-profile.html", "shmem-profile.json"]
NETWORK = pytest.param(("--transport", "ucx"), id="ucx", marks=needs_transport("ucx"))


@pytest.fixture(scope="module")
def cases(program):
    return program("profile_cases.c")


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("setting", "files"),
    [
        ("1", DEFAULT),
        (" Yes\r", DEFAULT),
        ("0", []),
        ("OFF", []),
        ("", []),
        ("run.html", ["run.html", "run.json"]),
        ("run.json", ["run.html", "run.json"]),
        ("run.HTM", ["run.HTM", "run.json"]),
        ("run.64", ["run.64.html", "run.64.json"]),
        ('"my run %s é"', ["my run %s é.html", "my run %s é.json"]),
        ("folder", [f"folder/{name}" for name in DEFAULT]),
        ("./folder/", [f"folder/{name}" for name in DEFAULT]),
        ("~/run", ["folder/run.html", "folder/run.json"]),
    ],
)
def test_the_setting_as_people_type_it(cases, tmp_path, setting, files):
    (tmp_path / "folder").mkdir()
    env = {"SHMEM_PROFILE": setting, "HOME": str(tmp_path / "folder")}
    result = succeeded(run([cases, "chdir"], env=env, cwd=tmp_path))
    assert files_in(tmp_path) == files
    assert bool(result.stderr) == bool(files)


def test_one_pe_with_the_setting_is_enough(cases, tmp_path):
    script = 'if [ "$PMIX_RANK" = 1 ]; then export SHMEM_PROFILE=1; fi; exec "$0"'
    succeeded(oshrun(3, "sh", "-c", script, cases, cwd=tmp_path))
    assert total(read(tmp_path)["total"], "put") == 15


def refusal(result):
    assert (result.returncode, result.stdout) == (1, "")
    (message,) = (text for text in result.stderr.splitlines() if text.startswith("strata"))
    assert message.startswith("strata: PE 0: shmem_init: SHMEM_PROFILE: ")
    assert message.endswith("name another file")
    return message


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/run.html", "missing/run.html cannot be written (its folder does not exist)"),
        ("results.json/run", "Not a directory"),
        ("pipe", "pipe cannot be written (it is not a regular file)"),
        ("taken", "taken.json cannot be written (it is not a regular file)"),
        ("results.html", "results.json would be replaced, and is not an earlier profile"),
        pytest.param("x" * 300, "File name too long", id="long name"),
        pytest.param("x/" * 3000, "File name too long", id="long path"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_at_the_start(cases, tmp_path, name, cause):
    (tmp_path / "results.json").write_text("[42]")
    (tmp_path / "taken.json").mkdir()
    os.mkfifo(tmp_path / "pipe")
    assert cause in refusal(oshrun(3, f"--profile={name}", cases, "announce", cwd=tmp_path))
    assert files_in(tmp_path) == ["results.json"]
    assert (tmp_path / "results.json").read_text() == "[42]"


@pytest.mark.parametrize("locked", [".", "run.html"])
def test_permissions_are_checked_at_the_start(cases, tmp_path, locked):
    (tmp_path / "run.html").write_text("kept")
    (tmp_path / locked).chmod(0o555)
    # Root heeds permissions only without this capability.
    heeding = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if run([*heeding, "test", "-w", tmp_path / locked]).returncode != 1:
        pytest.skip("this user can write anywhere")
    result = run([*heeding, cases, "announce"], env={"SHMEM_PROFILE": "run.html"}, cwd=tmp_path)
    assert "Permission denied" in refusal(result)
    assert (tmp_path / "run.html").read_text() == "kept"


def test_a_profile_replaces_the_last_and_keeps_links_and_modes(cases, tmp_path):
    succeeded(oshrun(1, "--profile", cases, cwd=tmp_path))
    (tmp_path / DEFAULT[1]).rename(tmp_path / "elsewhere")
    (tmp_path / DEFAULT[1]).symlink_to("elsewhere")
    (tmp_path / DEFAULT[0]).chmod(0o600)
    succeeded(oshrun(2, "--profile", cases, cwd=tmp_path))
    assert read(tmp_path, "elsewhere")["job"]["pes"] == 2
    assert stat.S_IMODE((tmp_path / DEFAULT[0]).stat().st_mode) == 0o600


@pytest.mark.parametrize("case", ["crash", "full_disk"])
def test_the_last_profile_survives_a_failure(cases, tmp_path, case):
    succeeded(oshrun(1, "--profile", cases, cwd=tmp_path))
    before = [(tmp_path / name).read_bytes() for name in DEFAULT]
    result = oshrun(2, "--profile", cases, case, cwd=tmp_path)
    assert files_in(tmp_path) == DEFAULT
    assert [(tmp_path / name).read_bytes() for name in DEFAULT] == before
    if case == "full_disk":
        assert "strata: profile of" in succeeded(result).stderr
        assert "shmem-profile.html cannot be written (File too large)" in result.stderr


@pytest.mark.parametrize("layout", [pytest.param((), id="shm"), NETWORK])
@pytest.mark.parametrize(
    ("case", "status", "written_at"),
    [
        ("global_exit", 7, "global_exit"),
        ("all_global_exit", 7, "global_exit"),
        ("fail", 7, "failure"),
        ("all_fail", 7, "failure"),
        ("all_return", 0, "exit"),
        ("one_returns", 0, "exit"),
        ("start_pes", 0, "exit"),
        ("flush_and_crash", 137, "pcontrol"),
    ],
)
def test_a_job_that_does_not_finalize_has_a_profile(
    cases, tmp_path, layout, case, status, written_at
):
    result = oshrun(3, "--profile", *layout, cases, case, cwd=tmp_path)
    assert result.returncode == status, result.stderr
    assert result.stderr.count("strata: profile of") == (written_at != "pcontrol")
    assert files_in(tmp_path) == DEFAULT
    profile = read(tmp_path)
    assert profile["job"]["written_at"] == written_at
    assert [total(pe, "put") for pe in profile["pes"]] == [5, 5, 5]
    if case in ("global_exit", "fail"):
        assert (profile["job"]["written_by"], profile["job"]["exit_status"]) == (1, 7)
        assert ", until PE 1 " in result.stderr


def test_a_forked_child_writes_none(cases, tmp_path):
    result = succeeded(oshrun(2, "--profile", cases, "fork", cwd=tmp_path))
    assert result.stderr.count("strata: profile of") == 1
    assert read(tmp_path)["job"]["written_at"] == "finalize"


@pytest.mark.parametrize("layout", [pytest.param((), id="shm"), NETWORK])
def test_a_second_start_adds_to_the_first(cases, tmp_path, layout):
    succeeded(oshrun(2, "--profile", *layout, cases, "twice", cwd=tmp_path))
    (variable,) = read(tmp_path)["allocations"]
    assert (variable["name"], variable["peak"], total(variable, "put")) == ("word", 8, 20)
