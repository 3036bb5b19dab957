"""The command lines that oshcc and oshc++ make."""

import shlex
import shutil

import pytest
from building import RING, check_ring
from launching import refused, script

from harness import OSHCC, OSHCXX, PREFIX, run, succeeded

INCLUDE = f"-I{PREFIX.resolve()}/include"


def shown(*arguments, wrapper=OSHCC, **options):
    return shlex.split(succeeded(run([wrapper, *arguments], **options)).stdout)


@pytest.fixture
def passed(tmp_path):
    """The arguments that the compiler really gets."""
    compiler = script(tmp_path / "mock", 'printf "%s\\n" "$@"')

    def arguments(*given):
        result = run([OSHCC, *given], env={"SHMEM_CC": str(compiler)}, cwd=tmp_path)
        return succeeded(result).stdout.splitlines()

    return arguments


@pytest.mark.parametrize(
    "line",
    ["a.c", "a.o -o a", "-shared a.o", "-x c -", "-MD -MF a.d a.c", "-lapp", "-o -c a.c"]
    + ["-Xlinker -E a.o", "-include a.h a.c", "-x c a.h"],
)
def test_linking_puts_our_folders_first_and_our_library_last(passed, line):
    arguments = passed(*line.split())
    assert arguments[:2] == [INCLUDE, "-pthread"]
    assert arguments[2].startswith("-L") and arguments[3] == f"-Wl,-rpath,{arguments[2][2:]}"
    assert arguments[4:] == [*line.split(), "-lshmem", "-lm"]


@pytest.mark.parametrize(
    "line",
    [f"{stop} a.c" for stop in ["-c", "-E", "-S", "-M", "-MM", "-fsyntax-only", "-c -static"]]
    + ["-r a.o b.o", "-E -", "a.h", "-x c-header a", "-xc++-header a"],
)
def test_no_link_flags_without_linking(passed, line):
    assert passed(*line.split()) == [INCLUDE, "-pthread", *line.split()]


@pytest.mark.parametrize("line", ["--version", "-v", "-dumpmachine", "-v -o a -I b", "--help"])
def test_no_flags_without_input(passed, line):
    assert passed(*line.split()) == line.split()


def test_response_files_are_read(passed, tmp_path):
    (tmp_path / "outer").write_text("@inner\n'a file.c'")
    (tmp_path / "inner").write_text('"-c"')
    assert "-lshmem" not in passed("@outer")
    (tmp_path / "inner").write_text("'-DA= -c' @inner")
    assert "-lshmem" in passed("@outer")


def test_showme_prints_a_command_that_a_shell_can_run(tmp_path):
    output = tmp_path / "it's a $program"
    command = succeeded(run([OSHCC, "--showme", RING, "-o", output])).stdout
    assert not output.exists()
    succeeded(run(["sh", "-c", command]))
    check_ring(output)


@pytest.mark.parametrize("wrapper", [OSHCC, OSHCXX])
def test_parts_of_showme(wrapper):
    compiling = shown("--showme:compile", wrapper=wrapper)
    linking = shown("-showme:link", wrapper=wrapper)
    assert compiling == [INCLUDE, "-pthread"]
    assert linking[-2:] == ["-lshmem", "-lm"] and INCLUDE not in linking
    compiler = shown("--showme:command", wrapper=wrapper)
    assert set(shown("--showme", wrapper=wrapper)) == {*compiler, *compiling, *linking}
    refused(run([wrapper, "--showme:rest"]), 2, wrapper.name, "--showme:rest")


def test_compiler_may_be_several_words():
    env = {"SHMEM_CC": "ccache  'my gcc' -m64", "SHMEM_CXX": "clang++"}
    assert shown("--showme", env=env)[:4] == ["ccache", "my gcc", "-m64", INCLUDE]
    assert shown("--showme", wrapper=OSHCXX, env=env)[:2] == ["clang++", INCLUDE]


@pytest.mark.parametrize("value", ["", " ", "oshcc", "ccache /usr/bin/oshcc", str(OSHCC)])
def test_setting_that_names_no_real_compiler_is_passed_over(value):
    assert shown("--showme", env={"SHMEM_CC": value, "CC": "oshcc"}) == shown("--showme")


def test_compiler_script_that_calls_oshcc_does_not_recurse(tmp_path):
    loop = script(tmp_path / "loop", f'exec "{OSHCC}" "$@"')
    succeeded(run([OSHCC, "-c", RING], env={"SHMEM_CC": str(loop)}, cwd=tmp_path, timeout=30))
    assert (tmp_path / "build_ring.o").exists()


def test_refusals_and_the_compilers_status(tmp_path):
    refused(run([OSHCC, "a.c"], env={"SHMEM_CC": "absent"}), 127, "absent", "SHMEM_CC")
    refused(run([OSHCC, "-static", "a.c"]), 1, "shared library only")
    failing = script(tmp_path / "failing", "exit 9")
    assert run([OSHCC, "a.c"], env={"SHMEM_CC": str(failing)}).returncode == 9


def test_another_openshmem_on_the_users_paths_is_not_picked_up(tmp_path):
    (tmp_path / "shmem.h").write_text("#error the wrong header\n")
    (tmp_path / "libshmem.so").write_text("the wrong library\n")
    env = {"CPATH": str(tmp_path), "LIBRARY_PATH": str(tmp_path)}
    succeeded(run([OSHCC, "-I.", "-L.", RING], env=env, cwd=tmp_path))
    check_ring(tmp_path / "a.out")


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_clang_finds_no_unused_flag(tmp_path):
    for line in [["-c", RING], ["-E", RING], ["build_ring.o"]]:
        result = run([OSHCC, "-Werror", *line], env={"SHMEM_CC": "clang"}, cwd=tmp_path)
        assert succeeded(result).stderr == ""
    check_ring(tmp_path / "a.out")
