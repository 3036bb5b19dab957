"""Installs the library in each way that it is given out, removes the source, and runs a job."""

import os
import re
import shutil

import pytest

from harness import BUILD, SOURCE, run, succeeded

PACKAGES = SOURCE / "build/package"
OPTIONAL = ("ucx", "ofi", "memkind", "libdw", "verilator")
LONG = 7200
MAKE = ["make", f"-j{os.cpu_count()}"]


def unpack(folder):
    [tarball] = PACKAGES.glob("*.tar.gz")
    succeeded(run(["tar", "-xf", tarball], cwd=folder))
    return folder / tarball.name.removesuffix(".tar.gz")


def install(source, *options):
    """Leaves only the installed tree and a copy of the example, beside where the source was."""
    prefix = source.parent / "installed"
    configure = ["./configure", f"--prefix={prefix}", *options]
    summary = succeeded(run(configure, cwd=source, timeout=LONG)).stdout
    succeeded(run([*MAKE, "install"], cwd=source, timeout=LONG))
    shutil.copytree(source / "examples/bfs", source.parent / "bfs")
    shutil.rmtree(source)
    return prefix, summary


def search(folder, oshcc, oshrun, *options):
    sources = sorted((folder / "bfs").glob("*.c"))
    succeeded(run([oshcc, "-O2", *sources, "-o", "search"], cwd=folder, timeout=LONG))
    assert str(SOURCE) not in succeeded(run(["ldd", "search"], cwd=folder)).stdout
    command = [oshrun, "-np", "2", *options, "./search", "--scale", "8", "--repeat", "1"]
    return run(command, env={"SHMEM_FPGA_COUNTERS": "1"}, cwd=folder, timeout=LONG)


def check_both_transports(folder, oshcc, oshrun):
    for options in ([], ["--transport", "fpga"]):
        result = succeeded(search(folder, oshcc, oshrun, *options))
        assert "every distance agrees" in result.stdout
        assert ("frames_sent" in result.stderr) == bool(options)


def test_from_the_tarball(tmp_path):
    prefix, _ = install(unpack(tmp_path))
    check_both_transports(tmp_path, prefix / "bin/oshcc", prefix / "bin/oshrun")


def test_from_a_clone(tmp_path):
    if not (SOURCE / ".git").exists():
        pytest.skip("this source is no git repository")
    succeeded(run(["git", "clone", "-q", SOURCE.as_uri(), "clone"], cwd=tmp_path, timeout=LONG))
    succeeded(run(["autoreconf", "-i"], cwd=tmp_path / "clone", timeout=LONG))
    prefix, _ = install(tmp_path / "clone")
    check_both_transports(tmp_path, prefix / "bin/oshcc", prefix / "bin/oshrun")


def test_with_no_optional_package(tmp_path):
    prefix, summary = install(unpack(tmp_path), *(f"--without-{name}" for name in OPTIONAL))
    absent = re.findall(r"^  (?:UCX|libfabric|memkind|libdw|Verilator).* no$", summary, re.M)
    assert len(absent) == len(OPTIONAL)
    tools = prefix / "bin/oshcc", prefix / "bin/oshrun"
    assert "every distance agrees" in succeeded(search(tmp_path, *tools)).stdout
    for transport in ("ucx", "ofi", "fpga"):
        refused = search(tmp_path, *tools, "--transport", transport)
        assert refused.returncode == 1 and "strata: " in refused.stderr


@pytest.fixture(scope="module")
def debian_root(tmp_path_factory):
    """The package, installed by dpkg under a root of its own."""
    root = tmp_path_factory.mktemp("root")
    (root / "var/lib/dpkg").mkdir(parents=True)
    [package] = PACKAGES.glob("strata-shmem_*.deb")
    forces = ["--force-depends", "--force-not-root", "--force-bad-path", "--log=/dev/null"]
    succeeded(run(["dpkg", f"--root={root}", *forces, "-i", package], timeout=LONG))
    return root


def test_from_the_debian_package(debian_root, tmp_path):
    shutil.copytree(SOURCE / "examples/bfs", tmp_path / "bfs")
    check_both_transports(
        tmp_path, debian_root / "usr/bin/oshcc.strata", debian_root / "usr/bin/oshrun.strata"
    )


def test_the_package_has_the_projects_version():
    [package] = PACKAGES.glob("strata-shmem_*.deb")
    assert (PACKAGES / f"strata-shmem-{package.name.split('_')[1]}.tar.gz").exists()


def test_the_module_file(debian_root):
    script = """source /usr/share/modules/init/bash &&
        module use "$0" && module load strata-shmem &&
        command -v oshrun && man -w shmem_long_put && pkg-config --variable=pcfiledir shmem &&
        man -w ls >/dev/null && module unload strata-shmem && ! command -v oshinfo"""
    modules = debian_root / "usr/share/modules/modulefiles"
    found = succeeded(run(["bash", "-c", script, modules])).stdout.split()
    assert len(found) == 3
    assert all(path.startswith(f"{debian_root}/usr/lib/strata-shmem/") for path in found)


def test_distcheck():
    result = succeeded(run([*MAKE, "distcheck"], cwd=BUILD, timeout=LONG))
    assert "archives ready for distribution" in result.stdout


def test_the_tarball_has_every_file(tmp_path):
    if not (SOURCE / ".git").exists():
        pytest.skip("this source is no git repository")
    source = unpack(tmp_path)
    tracked = succeeded(run(["git", "ls-files"], cwd=SOURCE)).stdout.splitlines()
    assert [name for name in tracked if not (source / name).exists()] == [".ci/run", ".gitignore"]
