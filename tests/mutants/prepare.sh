#!/usr/bin/env bash
# Sourced by ./dev: builds the whole-card tests on RTL whose ordering rules can be taken out.

make_in default gateware/tb/card/whole_card_mutants MODEL_OPTIMISATION=-O0
