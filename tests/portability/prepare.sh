#!/usr/bin/env bash
# Sourced by ./dev: builds the few test programs that run under QEMU.

make_in default tests/api/{atomics,batching,collective_sizes,rma} tests/unit/unit
