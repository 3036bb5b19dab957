include tests/unit/local.mk
include tests/unit/tiers/local.mk
include tests/api/local.mk
include tests/card/local.mk
include tests/pools/local.mk

# The parallel and system tests use an installed tree, as users do.
STAGE = $(abs_builddir)/stage
.PHONY: stage
stage: all
	$(AM_V_GEN)$(MAKE) $(AM_MAKEFLAGS) -s install DESTDIR='$(STAGE)' >/dev/null

TESTS += tests/run-pytest
check_DATA = stage
AM_TESTS_ENVIRONMENT = PYTEST='$(PYTEST)' STRATA_PREFIX='$(STAGE)$(prefix)' \
	STRATA_BUILD='$(abs_builddir)'; export PYTEST STRATA_PREFIX STRATA_BUILD;

.PHONY: test-programs
test-programs: $(check_PROGRAMS)

clean-local:
	rm -rf '$(STAGE)'

EXTRA_DIST += tests/run-pytest tests/harness.py tests/conftest.py tests/system \
	tests/card tests/driver tests/network tests/hosts tests/guests tests/page tests/release \
	tests/portability
