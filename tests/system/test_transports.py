"""Choosing a transport, and a few API programs over each. The network suite runs them all."""

import shutil

import pytest

from api.programs import THREADS, Program
from harness import PREFIX, TRANSPORTS, needs_transport, oshrun, succeeded

SAMPLE = [Program(name) for name in ("rma", "atomics", "ordering", "collectives", "space_attach")]


@pytest.mark.parametrize("api_program", [*SAMPLE, THREADS], ids=str)
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_api_on_uneven_nodes(transport, api_program):
    options = ["--transport", transport, "--virtual-nodes", 3]
    api_program.check(4, options=options, env={"STRATA_TEST_SCALE": "0.1"})


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_named_transport_gives_each_pe_a_node(program, transport):
    result = oshrun(3, "--transport", transport, program("heaps.c"), env={"SHMEM_DEBUG": "1"})
    assert f"transport {transport}, as asked for" in succeeded(result).stderr
    assert "3 PEs on 3 node(s)" in result.stderr


@pytest.fixture
def library_with(tmp_path):
    """Settings under which the library has only these plug-ins."""

    def copy(*plug_ins):
        shutil.copy(PREFIX / "lib/libshmem.so.1", tmp_path)
        for name in plug_ins:
            shutil.copy(PREFIX / f"lib/libshmem-{name}.so", tmp_path)
        return {"LD_PRELOAD": str(tmp_path / "libshmem.so.1")}

    return copy


def under(env, program):
    return ["env", *(f"{name}={value}" for name, value in env.items()), program]


@pytest.mark.parametrize("pes", [1, 3])
def test_a_missing_transport_is_an_error_and_never_a_fallback(program, library_with, pes):
    result = oshrun(pes, "--transport", "ucx", *under(library_with(), program("heaps.c")))
    assert (result.returncode, result.stdout) == (1, "")
    assert len(result.stderr.splitlines()) == 1
    assert "transport ucx cannot be had" in result.stderr and "libucx-dev" in result.stderr


@needs_transport("ofi")
def test_auto_takes_what_there_is_and_says_why(program, library_with):
    env = library_with("ofi") | {"SHMEM_DEBUG": "1"}
    result = succeeded(oshrun(2, "--virtual-nodes", 2, *under(env, program("heaps.c"))))
    assert "transport ucx is passed over" in result.stderr
    assert "transport ofi, the best that every node has" in result.stderr


def test_a_job_on_one_node_loads_no_network_library(program):
    result = succeeded(oshrun(2, *under({"LD_DEBUG": "files"}, program("heaps.c"))))
    assert "libshmem.so" in result.stderr
    assert "libucp" not in result.stderr and "libfabric" not in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--transport", "shm", "--virtual-nodes", 2), "shm cannot join 2 nodes"),
        (("--virtual-nodes", 5), "virtual"),
    ],
)
def test_an_impossible_layout_is_refused(program, options, cause):
    result = oshrun(4, *options, program("heaps.c"))
    assert result.returncode != 0
    assert result.stderr.count("\n") == 1 and cause in result.stderr


@pytest.mark.parametrize("offload", ["none", "all"])
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_silent_pe_is_named_although_its_node_answers(program, transport, offload):
    env = {"SHMEM_PEER_TIMEOUT": "1", "SHMEM_NETWORK_OFFLOAD": offload}
    layout = ("--transport", transport, "--virtual-nodes", 2)
    result = oshrun(4, *layout, program("frozen_peer.c"), env=env, timeout=30)
    assert result.returncode == 1
    assert "PE 3 on" in result.stderr and "has not answered" in result.stderr
