"""The installed headers compile without a warning, however a program includes and uses them."""

import itertools
import re
import shutil

import pytest

from harness import PREFIX, SOURCE, run, succeeded

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
ENTRY_POINTS = ["shmem.h", "shmemx.h", "pshmem.h", "mpp/shmem.h", "mpp/shmemx.h", "mpp/pshmem.h"]


@pytest.fixture(params=["gcc", "clang"])
def compile_text(request):
    """compile_text(STANDARD, TEXT, *FLAGS) checks the text with gcc or clang."""
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")

    def check(standard, text, *flags):
        language = "c++" if "++" in standard else "c"
        options = [f"-std={standard}", *STRICT, *flags, f"-I{PREFIX}/include", "-fsyntax-only"]
        return run([request.param, *options, "-x", language, "-"], stdin=text, env={"LC_ALL": "C"})

    return check


def include(*headers):
    return "".join(f"#include <{header}>\n" for header in headers)


def function(body):
    return f"void use(void);\nvoid use(void) {{ {body} }}\n"


USAGE = (SOURCE / "tests/system/programs/header_usage.c").read_text()


@pytest.mark.parametrize("standard", ["c99", "c11", "c2x", "c++11", "c++20"])
def test_typical_use_is_clean(compile_text, standard):
    succeeded(compile_text(standard, USAGE, "-Wshadow", "-Wundef", "-Wconversion", "-Wcast-qual"))


def test_handles_suit_strict_cpp(compile_text):
    flags = ["-Wold-style-cast", "-Wzero-as-null-pointer-constant"]
    body = "shmem_sync(SHMEM_TEAM_WORLD); shmem_ctx_destroy(SHMEM_CTX_INVALID);"
    succeeded(compile_text("c++11", include("shmem.h") + function(body), *flags))


@pytest.mark.parametrize("header", ENTRY_POINTS)
def test_each_entry_point_stands_alone(compile_text, header):
    routine = {"shmem.h": "shmem_init", "shmemx.h": "shmemx_space_error", "pshmem.h": "pshmem_init"}
    text = include(header) + function(f"{routine[header.removeprefix('mpp/')]}();")
    succeeded(compile_text("c11", text))


def test_any_order_of_inclusion(compile_text):
    for order in itertools.permutations(["shmem.h", "shmemx.h", "mpp/shmem.h"]):
        succeeded(compile_text("c11", include(*order, *ENTRY_POINTS) + "float I;\n"))


@pytest.mark.parametrize("standard", ["c11", "c++11"])
def test_programs_macros_do_not_disturb_the_headers(compile_text, standard):
    names = ["uint", "ulong", "uchar", "ushort", "longlong", "int32", "min", "max", "sum", "put"]
    names += ["T", "N", "X", "A", "mem", "bits", "get", "atomic", "self"]
    text = "".join(f"#define {name} @\n" for name in names) + include("shmemx.h")
    body = "static unsigned word; shmem_max_reduce(SHMEM_TEAM_WORLD, &word, &word, 1);"
    succeeded(compile_text(standard, text + function(body + "shmem_uint_p(&word, 1, 0);")))


def test_inside_extern_c(compile_text):
    text = f'extern "C" {{\n{include("shmemx.h")}}}\n'
    succeeded(compile_text("c++11", text + USAGE))


@pytest.mark.parametrize("order", [("complex.h", "shmem.h"), ("shmem.h", "complex.h")])
def test_c_complex(compile_text, order):
    body = """static double complex z;
        shmem_complexd_sum_reduce(SHMEM_TEAM_WORLD, &z, &z, 1);
        shmem_prod_reduce(SHMEM_TEAM_WORLD, &z, &z, 1);"""
    succeeded(compile_text("c11", include(*order) + function(body)))


@pytest.mark.parametrize("order", [("complex", "shmem.h"), ("shmem.h", "complex")])
def test_std_complex(compile_text, order):
    body = """static std::complex<double> z;
        shmem_complexd_sum_reduce(SHMEM_TEAM_WORLD, &z, &z, 1);
        shmem_prod_reduce(SHMEM_TEAM_WORLD, &z, &z, 1);"""
    succeeded(compile_text("c++11", include(*order) + function(body)))


@pytest.mark.parametrize("standard", ["c11", "c++11"])
@pytest.mark.parametrize("call", ["shmem_atomic_add(&x, 1, 0)", "shmem_xor_reduce(0, &x, &x, 1)"])
def test_a_generic_form_refuses_a_type_that_it_lacks(compile_text, standard, call):
    def compiles(type_name):
        text = include("shmem.h") + function(f"static {type_name} x; {call};")
        return compile_text(standard, text).returncode == 0

    assert compiles("unsigned") and not compiles("float")


OLD_CALLS = {
    "start_pes": "start_pes(0);",
    "shmalloc": "shmalloc(8);",
    "shmem_long_fadd": "shmem_long_fadd(words, 1, 0);",
    "shmem_wait": "shmem_wait(words, 0);",
    "shmem_barrier": "shmem_barrier(0, 0, 1, words);",
    "shmem_broadcast64": "shmem_broadcast64(words, words, 1, 0, 0, 0, 1, words);",
    "shmem_long_max_to_all": "shmem_long_max_to_all(words, words, 1, 0, 0, 1, words, words);",
    "shmem_(long_)?cswap": "shmem_cswap(words, 0L, 1L, 0);",
}
OLD_CODE = include("mpp/shmem.h") + function("static long words[16];" + "".join(OLD_CALLS.values()))


@pytest.mark.parametrize("standard", ["c11", "c++11"])
def test_deprecated_routines_warn_only_on_request(compile_text, standard):
    succeeded(compile_text(standard, OLD_CODE))
    asked = compile_text(standard, OLD_CODE, "-DSHMEM_DEPRECATION_WARNINGS", "-Wno-error")
    for name in OLD_CALLS:
        assert re.search(rf"\b{name}\b.*' is deprecated", succeeded(asked).stderr), name


@pytest.mark.parametrize("standard", ["c11", "c++11"])
def test_current_routines_never_warn(compile_text, standard):
    succeeded(compile_text(standard, USAGE, "-DSHMEM_DEPRECATION_WARNINGS"))
