"""Races between a PE's threads that need a particular layout of memory."""

from harness import oshrun, succeeded


def test_destroying_a_space_spares_a_put_from_private_memory_beside_it(program):
    assert succeeded(oshrun(1, program("beside_a_space.c"))).stdout == "300 rounds\n"
