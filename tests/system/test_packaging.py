"""The installed tree after a move: its wrappers, shmem.pc, CMake package and manual pages."""

import re
import shutil

import pytest
from building import RING, check_ring

from harness import OSHRUN, PREFIX, SOURCE, run, succeeded

needs_cmake = pytest.mark.skipif(not shutil.which("cmake"), reason="cmake is not installed")


def copy_tree(destination):
    return shutil.copytree(PREFIX, destination, symlinks=True, ignore=lambda *_: ["share"])


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    return copy_tree(tmp_path_factory.mktemp("moved") / "tree")


def check_built_against(tree, program):
    [library] = re.findall(r"libshmem\S* => (.*) \(", succeeded(run(["ldd", program])).stdout)
    assert library.startswith(f"{tree}/")
    check_ring(program, oshrun=tree / "bin/oshrun")


def test_wrapper_in_an_awkward_folder_and_reached_by_a_link(tmp_path):
    tree = copy_tree(tmp_path / "my tree, moved")
    (tmp_path / "link").symlink_to(tree / "bin/oshcc")
    result = succeeded(run(["./link", "-H", RING], cwd=tmp_path))
    assert f"{tree}/include/shmem.h" in result.stderr
    check_built_against(tree, tmp_path / "a.out")


def test_pkg_config(moved, tmp_path):
    [file] = moved.rglob("shmem.pc")
    line = 'cc "$0" $(pkg-config --cflags --libs shmem)'
    succeeded(
        run(["sh", "-c", line, RING], env={"PKG_CONFIG_PATH": str(file.parent)}, cwd=tmp_path)
    )
    check_built_against(moved, tmp_path / "a.out")


def configure(folder, tree, languages, text):
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.19)\nproject(ring {languages})\n{text}"
    )
    return run(["cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={tree}"], cwd=folder)


@needs_cmake
def test_cmake_package(moved, tmp_path):
    version = succeeded(run([OSHRUN, "--version"])).stdout.split()[-1]
    project = f"""
        find_package(StrataSHMEM REQUIRED)
        find_package(StrataSHMEM {version} EXACT REQUIRED)
        find_package(StrataSHMEM 0...<99 REQUIRED)
        add_executable(ring "{RING}")
        target_link_libraries(ring StrataSHMEM::shmem)
        add_custom_target(launch ALL COMMAND StrataSHMEM::oshrun -np 2 $<TARGET_FILE:ring>)
    """
    succeeded(configure(tmp_path, moved, "C", project))
    result = succeeded(run(["cmake", "--build", "out"], env={"MAKEFLAGS": ""}, cwd=tmp_path))
    assert "PE 0 got 2" in result.stdout
    check_built_against(moved, tmp_path / "out/ring")


@needs_cmake
@pytest.mark.parametrize("version", ["99", "0...<0.0.1"])
def test_cmake_package_refuses_other_versions(moved, tmp_path, version):
    result = configure(tmp_path, moved, "NONE", f"find_package(StrataSHMEM {version} REQUIRED)")
    assert result.returncode != 0 and "not accepted" in result.stderr


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
@pytest.mark.parametrize("tool", ["oshcc", "oshc++", "oshrun"])
def test_manual_page(tool):
    result = succeeded(run(["man", "--warnings", "-M", PREFIX / "share/man", tool]))
    assert tool in result.stdout and "Strata SHMEM" in result.stdout
    assert result.stderr == ""


def test_manual_has_every_option_of_oshrun():
    page = (SOURCE / "docs/man/oshrun.1").read_text().replace("\\-", "-")
    options = re.findall(r"--[a-z-]+", succeeded(run([OSHRUN, "--help"])).stdout)
    assert len(options) > 10
    assert [option for option in options if option not in page] == []
