"""Standard input, output and error under oshrun."""

import os
import random
import shutil
import signal
import subprocess

import pytest
from launching import PATIENCE, finish, on_terminal, read_lines, read_until, started

from harness import OSHRUN, oshrun, run, succeeded


def python(code):
    return [
        "/usr/bin/python3",
        "-Sc",
        f"import os, time; pe = int(os.environ['PMIX_RANK'])\n{code}",
    ]


def shell(line):
    """Runs a line of bash in which $0 is oshrun."""
    return run(["bash", "-c", line, OSHRUN])


def test_only_pe_0_reads_standard_input():
    result = succeeded(oshrun(3, "--tag-output", "cat", stdin="one\ntwo\n"))
    assert result.stdout == "[0] one\n[0] two\n"


def test_unread_input_is_left_for_the_caller():
    assert succeeded(shell('echo left | { "$0" -np 2 true; cat; }')).stdout == "left\n"


def test_output_and_errors_stay_apart():
    result = succeeded(oshrun(2, "sh", "-c", "echo out; echo err >&2"))
    assert (result.stdout, result.stderr) == ("out\n" * 2, "err\n" * 2)


def test_output_and_errors_keep_their_order_in_one_file():
    line = """ "$0" -np 1 --tag-output sh -c 'for i in 1 3 5; do echo $i; echo e >&2; done' 2>&1"""
    assert succeeded(shell(line)).stdout == "".join(f"[0] {word}\n" for word in "1e3e5e")


@pytest.mark.parametrize(
    ("piece", "pieces", "lines", "pause"),
    [(1, 50, 200, 0), (100_000, 30, 2, 0), (3, 2, 2, 0.1)],
    ids=["bytewise", "very long", "slow"],
)
def test_lines_stay_whole(piece, pieces, lines, pause):
    code = f"""
for line in range({lines}):
    for _ in range({pieces}):
        os.write(1, b"%d" % pe * {piece})
        if {pause}: time.sleep({pause})
    os.write(1, b"\\n")"""
    seen = succeeded(oshrun(4, "--tag-output", *python(code))).stdout.splitlines()
    wanted = [f"[{pe}] " + str(pe) * piece * pieces for pe in range(4) for _ in range(lines)]
    are_whole = sorted(seen) == wanted
    assert are_whole, [(line[:8], len(line)) for line in seen[:10]]


def test_last_lines_without_a_newline_are_kept_apart():
    assert succeeded(oshrun(3, "printf", "end")).stdout == "end\nend\nend"


def test_binary_output_is_unchanged(tmp_path):
    data = random.Random(1).randbytes(3_000_000) + b"\0"
    (tmp_path / "data").write_bytes(data)
    with started("-np", 2, "sh", "-c", "[ $PMIX_RANK = 0 ] || cat data", cwd=tmp_path) as job:
        is_unchanged = job.communicate(timeout=PATIENCE)[0] == data
    assert is_unchanged


def test_binary_output_of_several_pes_gains_nothing():
    result = succeeded(shell('"$0" -np 3 head -c 3000000 /dev/zero | wc -c'))
    assert result.stdout == "9000000\n"


def test_prompt_appears_before_its_line_ends():
    ask = '[ $PMIX_RANK = 1 ] || { printf "name? "; read name; echo "hello $name"; }'
    with started("-np", 2, "sh", "-c", ask, stdin=subprocess.PIPE) as job:
        read_until(job.stdout.fileno(), "name? ")
        job.stdin.write(b"you\n")
        assert finish(job) == (0, "hello you\n", "")


@pytest.mark.parametrize("pes", [1, 3])
def test_reader_that_leaves_ends_the_job_quietly(pes):
    result = shell(f'"$0" -np {pes} yes | head -n 1; echo "${{PIPESTATUS[0]}}"')
    assert (result.stdout, result.stderr) == ("y\n141\n", "")


def test_slow_reader_that_never_blocks_gets_everything():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    code = "os.write(2, b'go\\n'); os.system('seq 100000')"
    with started("-np", 2, *python(code), stdout=writer) as job, open(reader, "rb") as output:
        os.close(writer)
        read_until(job.stderr.fileno(), "go\ngo\n")
        assert sum(map(int, output)) == 100_000 * 100_001
        assert finish(job)[0] == 0


def test_stalled_reader_delays_neither_errors_nor_the_timeout():
    with started("-np", 2, "--timeout", 0.2, "yes") as job:
        assert "--timeout" in read_until(job.stderr.fileno(), "\n")
        assert job.wait(PATIENCE) == 124


def test_full_disk_is_a_failure():
    result = shell('"$0" -np 2 echo text >/dev/full')
    assert result.returncode == 1
    assert result.stderr == "oshrun: cannot write the job's output: No space left on device\n"


def test_closed_streams():
    succeeded(shell("""  "$0" -np 2 sh -c 'cat && echo out && echo err >&2' <&- >&- 2>&- """))


def test_failure_spares_the_callers_own_filter():
    result = shell("""exec "$0" -np 2 sh -c 'echo last; exit 3' > >(sleep 0.5; cat)""")
    assert result.returncode == 3
    assert "last\n" in result.stdout


def test_pe_0_reads_the_terminal():
    ask = '[ $PMIX_RANK = 1 ] || { [ -t 0 ] && printf "name? "; read name; echo "<$name>"; }'
    with on_terminal("-np", 2, "sh", "-c", ask) as (job, keyboard):
        read_until(keyboard, "name? ")
        os.write(keyboard, b"you\n")
        read_until(keyboard, "<you>")
        assert job.wait(PATIENCE) == 0


def test_open_prompt_does_not_hide_other_pes_from_a_terminal():
    code = "time.sleep(0.3 * pe); os.write(1, [b'prompt', b'news\\n'][pe]); time.sleep(60)"
    with on_terminal("-np", 2, *python(code)) as (_, keyboard):
        assert read_until(keyboard, "news\r\n") in ("prompt\r\nnews\r\n", "news\r\n")


def test_ctrl_c_ends_the_job():
    with on_terminal("-np", 2, "sh", "-c", "echo up; exec sleep 60") as (job, keyboard):
        read_until(keyboard, "up\r\nup\r\n")
        os.write(keyboard, b"\x03")
        assert job.wait(PATIENCE) == 128 + signal.SIGINT


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_gdb_keeps_ctrl_c_for_itself():
    gdb = ["gdb", "-q", "-nx", "--args", "sh", "-c", "echo running; read line"]
    with on_terminal("-np", 1, *gdb) as (job, keyboard):
        for wanted, typed in [
            ("(gdb) ", b"\x03"),
            ("(gdb) ", b"run\n"),
            ("running\r\n", b"\x03"),
            ("SIGINT", b""),
            ("(gdb) ", b"quit 5\n"),
            ("(y or n) ", b"y\n"),
        ]:
            read_until(keyboard, wanted)
            os.write(keyboard, typed)
        assert job.wait(PATIENCE) == 5


def test_lines_appear_while_the_job_runs():
    with started("-np", 2, "sh", "-c", "echo up; exec sleep 60") as job:
        assert read_lines(job, 2) == ["up", "up"]
