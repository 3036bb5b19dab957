"""Handing a job over to another launcher. Mocks stand in for all but mpirun on this machine."""

import os
import shutil
import signal

import pytest
from launching import all_gone, finish, read_lines, refused, script, started, wait_until

from harness import OSHRUN, run, succeeded

MOCK = 'printf "%s\\n" "${0##*/}" "$@"'
ROOT = ["--allow-run-as-root"] * (os.geteuid() == 0)
EVERY_OPTION = "-np 3 --host a,b --bind-to core --timeout 90.5 --tag-output -x A=1 -x ABSENT"


@pytest.fixture
def hand_over(tmp_path):
    """Runs oshrun with nothing on PATH but mock launchers, which print their arguments."""

    def launch(*arguments, launchers=("mpirun",), env=None):
        for name in launchers:
            script(tmp_path / "bin" / name, MOCK)
        env = {"PATH": str(tmp_path / "bin")} | (env or {})
        return run([OSHRUN, *arguments], env=env, cwd=tmp_path)

    return launch


def words(result):
    return succeeded(result).stdout.splitlines()


def placement(result):
    command = words(result)
    return command[command.index("-np") + 1], command[command.index("--host") + 1]


@pytest.mark.parametrize(
    ("launcher", "tag"), [("mpirun", ["--tag-output"]), ("prterun", ["--output", "tag"])]
)
def test_translation_for_open_mpi(hand_over, launcher, tag):
    result = hand_over(*EVERY_OPTION.split(), "./app", "-x", "two words", launchers=[launcher])
    assert words(result) == [
        *[launcher, "-np", "3", "--host", "a:2,b:1", "--bind-to", "core:overload-allowed", *tag],
        *[
            "--timeout",
            "121",
            *ROOT,
            "-x",
            "A",
            "-x",
            "STRATA_ESCORTED",
            "./app",
            "-x",
            "two words",
        ],
    ]


def test_translation_for_slurm(hand_over):
    assert words(hand_over(*EVERY_OPTION.split(), "./app", launchers=["srun"])) == [
        *["srun", "--mpi=pmix", "--ntasks=3", "--distribution=arbitrary", "--nodelist=a,a,b"],
        *["--export=ALL", "--input=0", "--kill-on-bad-exit=1", "--cpu-bind=cores", "--label"],
        *["--time=3", "./app"],
    ]


def test_every_setting_is_exported(hand_over):
    env = {"SHMEM_SYMMETRIC_PARTITION1": "size=1G", "SMA_DEBUG": "1", "PRIVATE": "1"}
    options = ["--transport", "ucx", "--check", "--profile=run.html"]
    command = words(hand_over("--host", "a", *options, "app", env=env))
    exported = {command[i + 1] for i, word in enumerate(command) if word == "-x"}
    from_options = {"SHMEM_TRANSPORT", "SHMEM_CHECK", "SHMEM_PROFILE"}
    assert exported == {"SHMEM_SYMMETRIC_PARTITION1", "SMA_DEBUG", "STRATA_ESCORTED"} | from_options


def test_choice_of_launcher(hand_over):
    for name in ["srun", "mpirun", "prterun"]:
        assert words(hand_over("--host", "a", "app", launchers=[name]))[0] == name
    chosen = {"SHMEM_LAUNCHER": "srun --mpi=pmix_v4 --comment 'my job'"}
    command = words(hand_over("--host", "a", "app", env=chosen))
    assert command[:5] == ["srun", "--mpi=pmix_v4", "--comment", "my job", "--ntasks=1"]


def test_launcher_that_is_missing_or_is_oshrun(hand_over):
    refused(hand_over("--host", "a", "app", launchers=[]), 127, "SHMEM_LAUNCHER")
    refused(hand_over("--host", "a", "app", env={"SHMEM_LAUNCHER": "absent"}), 127, "absent")
    refused(hand_over("--host", "a", "app", env={"SHMEM_LAUNCHER": str(OSHRUN)}), 2, "leads back")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--host a,b", ("2", "a:1,b:1")),
        ("--host a:3 -H b,a", ("5", "a:4,b:1")),
        ("--host a:4,b:4,c:4 -np 5", ("5", "a:4,b:1")),
        ("--host a,b,c -np 8", ("8", "a:3,b:3,c:2")),
        ("--host a:1,b:3 -np 8", ("8", "a:2,b:6")),
        ("--host a,b -np 512", ("512", "a:256,b:256")),
    ],
)
def test_spreading_of_pes(hand_over, options, expected):
    assert placement(hand_over(*options.split(), "app")) == expected


def test_host_file_as_people_write_it(hand_over, tmp_path):
    (tmp_path / "hosts").write_bytes(
        b"\xef\xbb\xbf# cluster\r\n\r\na slots=2 # head\r\n  b:3\r\nc\tslots = 4 max_slots=8\n"
        b"d\nd\ne 2\nme@f.example max-slots=2\n10.0.0.1"
    )
    expected = ("16", "a:2,b:3,c:4,d:2,e:2,me@f.example:2,10.0.0.1:1")
    assert placement(hand_over("--hostfile", "hosts", "app")) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# nothing\n", "names no host"),
        ("a\nb slots=many\n", "hosts:2: 'many'"),
        ("a:0\n", "hosts:1: '0'"),
        ("a colour=red\n", "'colour'"),
        ("-oOption\n", "not a host name"),
        ("a;b\n", "not a host name"),
        ("a\0b\n", "not text"),
        ("a slots=257\n", "at most 256"),
    ],
)
def test_bad_host_file(hand_over, tmp_path, text, complaint):
    (tmp_path / "hosts").write_text(text)
    refused(hand_over("--hostfile", "hosts", "app"), 2, complaint)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--hostfile absent app", "No such file"),
        ("--hostfile . app", "Is a directory"),
        ("--hostfile hosts --host a app", "one of them"),
        ("--host , app", "names no host"),
        ("--host a app : other", "':'"),
    ],
)
def test_bad_host_options(hand_over, arguments, complaint):
    refused(hand_over(*arguments.split()), 2, complaint)


@pytest.fixture
def launcher(tmp_path):
    """launcher(TEXT) starts oshrun with that script as its launcher."""

    def start(text):
        env = {"SHMEM_LAUNCHER": str(script(tmp_path / "mock", text))}
        return started("--host", "a", "app", env=env)

    return start


def test_errors_and_status_are_the_launchers(launcher):
    with launcher("seq 100000 >&2; printf 'no newline' >&2; exit 9") as job:
        numbers = "".join(f"{n}\n" for n in range(1, 100001))
        assert finish(job) == (9, "", numbers + "no newline")


def test_signals_reach_the_launcher(launcher):
    with launcher("trap 'exit 5' TERM; echo $$; while :; do sleep 0.1; done") as job:
        read_lines(job, 1)
        job.terminate()
        assert finish(job)[0] == 5
    with launcher("echo $$; exec sleep 100") as job:
        pids = read_lines(job, 1)
        job.send_signal(signal.SIGKILL)
        wait_until(lambda: all_gone(pids))


def test_launcher_that_waits_for_a_lost_host_is_ended(launcher):
    line = "[1,0]<stderr>:strata: PE 0: PE 3 on b is silent; check that host and the network"
    with launcher(f"sleep 100 & echo $!; echo '{line}' >&2; wait") as job:
        status, pid, errors = finish(job)
    assert status == 1 and all_gone([int(pid)])
    assert errors.startswith(f"{line}\noshrun: the launcher was still waiting")


def test_launcher_that_loses_a_host_never_succeeds(launcher):
    with launcher("echo 'PRTE has lost communication with a remote daemon.' >&2") as job:
        assert finish(job)[0] == 1


@pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="Open MPI is not installed")
def test_real_mpirun_on_this_machine(program, tmp_path):
    env = {
        "SHMEM_LAUNCHER": "mpirun.openmpi --mca oob_tcp_if_include lo",
        "TMPDIR": str(tmp_path),
    }
    options = "-np 3 --host localhost --bind-to core --timeout 60 --tag-output -x A=b".split()
    line = 'echo "A is $A"; exec "$0"'
    result = run([OSHRUN, *options, "sh", "-c", line, program("build_ring.c")], env=env)
    assert succeeded(result).stdout.count("<stdout>:A is b") == 3
    assert "PE 2 got 2\n" in result.stdout
