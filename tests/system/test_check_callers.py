"""A caller is named as well as the program's symbols allow, with or without libdw."""

import re
import shutil

import pytest

from harness import OSHCC, SOURCE, run, succeeded

CALLER = SOURCE / "tests/system/programs/check_caller.cpp"
LINE = CALLER.read_text().splitlines().index("    shmem_put(counts, source, 3, 0);") + 1

OVERRUN = """#include <shmem.h>
long counts[2], source[3];
int overrun(void)
{
    shmem_put(counts, source, 3, 0);
    return 1;
}
"""
MAIN = "int main(void) { int overrun(void); shmem_init(); return overrun(); }\n"


@pytest.fixture(scope="module", params=["libdw", "addr2line"])
def reader(request, tmp_path_factory):
    """An empty library in libdw's place leaves the work to addr2line."""
    if request.param == "libdw":
        return {}
    folder = tmp_path_factory.mktemp("no_libdw")
    succeeded(run(["cc", "-shared", "-x", "c", "/dev/null", "-o", folder / "libdw.so.1"]))
    return {"LD_LIBRARY_PATH": str(folder)}


def caller_of(program, env):
    result = run([program], env=env | {"SHMEM_CHECK": "1"})
    match = re.fullmatch(r"strata: PE 0: shmem_long_put \((.*?)\): .+\n", result.stderr)
    assert result.returncode == 1 and match, result.stderr
    return match[1]


def compile_c(folder, name, text, *flags, env=None):
    (folder / name).write_text(text)
    succeeded(run([OSHCC, "-O1", "-fno-inline", name, "-o", "app", *flags], cwd=folder, env=env))
    return folder / "app"


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-gdwarf-4"]], ids=str)
def test_a_generic_call(tmp_path, reader, flags):
    assert (
        caller_of(compile_c(tmp_path, "app.c", OVERRUN + MAIN, "-g", *flags), reader) == "app.c:5"
    )


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_a_program_from_clang(tmp_path, reader):
    app = compile_c(tmp_path, "app.c", OVERRUN + MAIN, "-gdwarf-4", env={"SHMEM_CC": "clang"})
    assert caller_of(app, reader) == "app.c:5"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_overload_is_looked_through(program, reader, level):
    assert caller_of(program(CALLER.name, level), reader) == f"check_caller.cpp:{LINE}"


def test_a_call_from_a_library_and_names_that_are_not_for_a_shell(tmp_path, reader):
    name = "a $(b) 'c';%s"
    text = OVERRUN.replace("long counts[2], source[3];", "extern long counts[2], source[3];")
    library = compile_c(tmp_path, f"{name}.c", text, "-g", "-shared", "-fPIC")
    library = library.rename(tmp_path / f"{name}.so")
    main = "#include <shmem.h>\nlong counts[2], source[3];\n" + MAIN
    assert caller_of(compile_c(tmp_path, "main.c", main, library), reader) == f"{name}.c:5"


def test_without_debugging_information(tmp_path, reader):
    caller = caller_of(compile_c(tmp_path, "app.c", OVERRUN + MAIN), reader)
    assert re.fullmatch(r"overrun(\+| at )0x[0-9a-f]+", caller)


def test_without_symbols_the_offset_leads_to_the_line(tmp_path, reader):
    text = OVERRUN.replace("put(counts", "put((long *)shmem_malloc(16)")
    app = compile_c(tmp_path, "app.c", text + MAIN, "-g")
    succeeded(run(["strip", "-o", tmp_path / "bare", app]))
    name, offset = caller_of(tmp_path / "bare", reader).split("+")
    assert name == "bare"
    assert "app.c:5" in succeeded(run(["addr2line", "-e", app, offset])).stdout


def test_behind_an_interposer_the_interposer_is_named(tmp_path):
    interposer = """void shmem_long_put(long *dest, const long *from, size_t count, int pe)
{
    pshmem_long_put(dest, from, count, pe);
}
"""
    app = compile_c(tmp_path, "app.c", OVERRUN + interposer + MAIN, "-g")
    assert caller_of(app, {}) == "app.c:10"
