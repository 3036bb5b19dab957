"""Runs gateware/tb/card/test_template.cpp, on a card built with the template application."""

import os

from card.whole_card import WHOLE_CARD, needs_whole_card
from harness import run, succeeded

pytestmark = needs_whole_card


def test_the_template_uses_every_facility():
    program = WHOLE_CARD.with_name("template_card")
    names = succeeded(run([program, "--list"])).stdout.split()
    output = succeeded(run([program, "--seed", os.environ.get("STRATA_SEED", "1")], timeout=900))
    assert names and all(f"ok {name}:" in output.stdout for name in names)
