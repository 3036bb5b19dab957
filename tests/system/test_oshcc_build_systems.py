"""oshcc and oshc++ as the compilers of make, autoconf, CMake and setuptools."""

import os
import shutil
import sys
import sysconfig
from importlib.util import find_spec

import pytest
from building import RING, check_ring

from harness import OSHCC, OSHCXX, run, succeeded

COMPILERS = {"CC": str(OSHCC), "CXX": str(OSHCXX), "MAKEFLAGS": ""}


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


@pytest.fixture
def build(tmp_path):
    """Runs a build step in a folder that holds the program as C and as C++."""
    shutil.copy(RING, tmp_path / "ring.c")
    shutil.copy(RING, tmp_path / "ringxx.cpp")
    return lambda *command: succeeded(run(command, env=COMPILERS, cwd=tmp_path))


def test_make(build, tmp_path):
    build("make", "ring.o", "ring", "ringxx")
    check_ring(tmp_path / "ring")
    check_ring(tmp_path / "ringxx")


@needs("autoconf")
def test_autoconf_link_tests_find_real_symbols(build, tmp_path):
    (tmp_path / "configure.ac").write_text(
        "AC_INIT([ring], [1])\nAC_PROG_CC\nAC_CHECK_HEADER([shmem.h], [], [], [ ])\n"
        "AC_CHECK_FUNCS([shmem_long_p cbrt shmem_imaginary])\n"
    )
    build("autoconf")
    report = build("./configure").stdout
    for line in ["shmem.h... yes", "shmem_long_p... yes", "cbrt... yes", "shmem_imaginary... no"]:
        assert line in report


@needs("cmake")
def test_cmake(build, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(ring C CXX)\n"
        "add_executable(ring ring.c)\nadd_executable(ringxx ringxx.cpp)\n"
    )
    build("cmake", "-S.", "-Bout")
    build("cmake", "--build", "out")
    check_ring(tmp_path / "out/ring")
    check_ring(tmp_path / "out/ringxx")


def test_shared_object_serves_a_program_built_without_oshcc(build, tmp_path):
    (tmp_path / "main.c").write_text("int ring_main(void); int main(void) { return ring_main(); }")
    build(OSHCC, "-shared", "-fPIC", "-Wl,-z,defs", "-Dmain=ring_main", "ring.c", "-olibring.so")
    build("cc", "main.c", tmp_path / "libring.so")
    check_ring(tmp_path / "a.out")


@pytest.mark.skipif(
    not (os.path.exists(sysconfig.get_path("include") + "/Python.h") and find_spec("setuptools")),
    reason="python3-dev or python3-setuptools is not installed",
)
def test_python_extension(build, tmp_path):
    shutil.copy(RING.with_name("build_extension.c"), tmp_path)
    (tmp_path / "setup.py").write_text(
        "from setuptools import Extension, setup\n"
        "setup(name='ring', ext_modules=[Extension('ring', ['build_extension.c', 'ring.c'],\n"
        "                                          define_macros=[('main', 'ring_main')])])\n"
    )
    build(sys.executable, "setup.py", "build_ext", "--inplace")
    check_ring(sys.executable, "-c", "import ring", cwd=tmp_path)
