"""Checked mode between nodes: it finds the same faults, and none in the API programs."""

import pytest

from api.programs import PROGRAMS
from harness import TRANSPORTS, oshrun, succeeded
from system.check_faults import BETWEEN_NODES, FILES, assert_is_found, build

pytestmark = pytest.mark.parametrize("transport", TRANSPORTS)


@pytest.mark.parametrize("case", BETWEEN_NODES)
def test_fault(program, transport, case):
    assert_is_found(program, case, "--transport", transport, "--virtual-nodes", 4)


@pytest.mark.parametrize("case", ["put_after_free", "malloc_size", "two_teams"])
def test_fault_with_two_pes_on_each_node(program, transport, case):
    assert_is_found(program, case, "--transport", transport, "--virtual-nodes", 2)


@pytest.mark.parametrize("file", FILES)
def test_what_only_looks_wrong(program, transport, file):
    result = oshrun(4, "--check", "--transport", transport, build(program, file), "correct")
    assert succeeded(result).stderr == ""


@pytest.mark.parametrize("api_program", PROGRAMS, ids=str)
def test_api_program(transport, api_program):
    options = ["--check", "--transport", transport, "--virtual-nodes", 2]
    result = succeeded(api_program.run(3, options, env={"STRATA_TEST_SCALE": "0.01"}))
    assert result.stdout.count(" passed ") == 3
    assert all(line.endswith("never freed") for line in result.stderr.splitlines()), result.stderr
