"""Runs each suite of the Check program."""

import re

import pytest

from harness import BUILD, SOURCE, run, succeeded

SUITES = re.findall(r'\{"(\w+)", add_', (SOURCE / "tests/unit/main.c").read_text())


@pytest.mark.parametrize("suite", SUITES)
def test_suite(suite):
    if not (BUILD / "tests/unit/unit").exists():
        pytest.skip("Check was not found when the tree was configured")
    result = succeeded(run([BUILD / "tests/unit/unit"], env={"CK_RUN_SUITE": suite}))
    assert "100%" in result.stdout and "Checks: 0," not in result.stdout, result.stdout
