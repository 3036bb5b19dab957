"""The module's source, and the RTL of the port that only the module uses."""

import re

import pytest

from harness import PREFIX, SOURCE, run, succeeded


@pytest.mark.parametrize("series", ["6.1", "6.12"])
def test_the_module_passes_w1_and_sparse(module_builds, series):
    build = module_builds[series]
    assert not re.search("warning|error", build.stdout + build.stderr, re.IGNORECASE), build.stderr
    checked = set(re.findall(r"CHECK +(?:.*/)?(\w+\.c)", build.stdout))
    assert checked >= {path.name for path in (SOURCE / "gateware/driver").glob("*.c")}


def test_dkms_and_udev_use_the_names_that_the_module_has(module_builds, folder):
    installed = PREFIX / "share/strata-shmem/driver"
    name = succeeded(run(["/sbin/modinfo", "-F", "name", folder / "6.1/strata_nic.ko"])).stdout
    assert f'BUILT_MODULE_NAME[0]="{name.strip()}"' in (installed / "dkms.conf").read_text()
    assert f'SUBSYSTEM=="{name.strip()}"' in (installed / "90-strata-nic.rules").read_text()


def test_the_plain_port_passes_its_bench_under_random_stalls(tmp_path):
    sources = ["gateware/rtl/nic_port_pkg.sv", "gateware/abi/nic_abi_pkg.sv"]
    sources += ["gateware/rtl/nic_wire_pkg.sv"]
    sources += sorted(SOURCE.glob("gateware/card/nic_plain_*.sv"))
    command = ["verilator", "--binary", "--timing", "-Wno-WIDTH", "-j", "2", "--Mdir", tmp_path]
    command += ["-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0", "--top-module", "nic_plain_port_tb"]
    succeeded(run([*command, *sources], cwd=SOURCE, timeout=900))
    result = run([tmp_path / "Vnic_plain_port_tb", "+verilator+seed+1"], timeout=900)
    assert "passed" in succeeded(result).stdout
