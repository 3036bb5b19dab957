# One non-recursive build. Each folder lists its own files in a local.mk.

ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/src -I$(srcdir)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(WERROR)

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
TESTS =
CLEANFILES =
EXTRA_DIST = LICENSE README.md dev pyproject.toml .clang-format .clang-tidy bench debian

include include/local.mk
include src/local.mk
include src/profile/local.mk
include src/check/local.mk
include spaces/local.mk
include spaces/pool/local.mk
include transports/shm/local.mk
include transports/ucx/local.mk
include transports/ofi/local.mk
include transports/fpga/local.mk
include gateware/local.mk
include src/tools/local.mk
include src/tools/oshinfo/local.mk
include src/tools/oshpool/local.mk
include src/tools/oshnic/local.mk
include examples/local.mk
include docs/local.mk
include tests/local.mk
