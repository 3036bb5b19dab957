if HAVE_CHECK
check_PROGRAMS += tests/unit/unit
TESTS += tests/unit/unit
tests_unit_unit_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_unit_unit_LDADD = libstrata.la $(CHECK_LIBS)
tests_unit_unit_LDFLAGS = -no-install
tests_unit_unit_SOURCES = \
	tests/unit/allocator.c \
	tests/unit/card_stores.c \
	tests/unit/copy.c \
	tests/unit/group.c \
	tests/unit/hang_report.c \
	tests/unit/lookup.c \
	tests/unit/main.c \
	tests/unit/mock_fabric.c \
	tests/unit/mock_fabric.h \
	tests/unit/partitions.c \
	tests/unit/pool.c \
	tests/unit/relay.c \
	tests/unit/text.c \
	tests/unit/unit.h
endif
EXTRA_DIST += tests/unit/test_unit.py
