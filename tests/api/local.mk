# The parallel test programs. programs.py says how each is run.

check_LIBRARIES = tests/api/libsupport.a
# C programs link this, and under TSan exceptions would need the C++ runtime.
tests_api_libsupport_a_CXXFLAGS = $(AM_CXXFLAGS) -fno-exceptions
tests_api_libsupport_a_SOURCES = \
	tests/api/routines/adaptors.h tests/api/routines/atomics.h \
	tests/api/routines/collectives.h tests/api/routines/generic.c \
	tests/api/routines/overloaded.cpp tests/api/routines/routines.c \
	tests/api/routines/routines.h tests/api/routines/transfers.h tests/api/routines/typed.c \
	tests/api/routines/waits.h tests/api/support/arena.c tests/api/support/arena.h \
	tests/api/support/arithmetic.c tests/api/support/arithmetic.h \
	tests/api/support/buffer.c tests/api/support/buffer.h tests/api/support/check.c \
	tests/api/support/check.h tests/api/support/collective.c tests/api/support/collective.h \
	tests/api/support/group.c tests/api/support/group.h tests/api/support/values.c \
	tests/api/support/values.h

check_PROGRAMS += \
	tests/api/atomics tests/api/barriers tests/api/batching tests/api/collective_sequences \
	tests/api/collective_sizes tests/api/collectives tests/api/contention \
	tests/api/contexts tests/api/deprecated tests/api/heap tests/api/huge \
	tests/api/lifecycle tests/api/limits tests/api/locks tests/api/ordering \
	tests/api/partitions tests/api/profile \
	tests/api/rma tests/api/rounding tests/api/setup tests/api/signals \
	tests/api/space_attach tests/api/space_create tests/api/spaces tests/api/std_complex \
	tests/api/teams tests/api/threads tests/api/waits

API_TEST_LIBS = tests/api/libsupport.a libshmem.la
tests_api_std_complex_SOURCES = tests/api/std_complex.cpp

tests_api_atomics_LDADD = $(API_TEST_LIBS)
tests_api_atomics_LDFLAGS = -no-install
tests_api_barriers_LDADD = $(API_TEST_LIBS)
tests_api_barriers_LDFLAGS = -no-install
tests_api_batching_LDADD = $(API_TEST_LIBS)
tests_api_batching_LDFLAGS = -no-install
tests_api_collective_sequences_LDADD = $(API_TEST_LIBS)
tests_api_collective_sequences_LDFLAGS = -no-install
tests_api_collective_sizes_LDADD = $(API_TEST_LIBS)
tests_api_collective_sizes_LDFLAGS = -no-install
tests_api_collectives_LDADD = $(API_TEST_LIBS)
tests_api_collectives_LDFLAGS = -no-install
tests_api_contention_LDADD = $(API_TEST_LIBS)
tests_api_contention_LDFLAGS = -no-install
tests_api_contexts_LDADD = $(API_TEST_LIBS)
tests_api_contexts_LDFLAGS = -no-install
tests_api_deprecated_LDADD = $(API_TEST_LIBS)
tests_api_deprecated_LDFLAGS = -no-install
tests_api_heap_LDADD = $(API_TEST_LIBS)
tests_api_heap_LDFLAGS = -no-install
tests_api_huge_LDADD = $(API_TEST_LIBS)
tests_api_huge_LDFLAGS = -no-install
tests_api_lifecycle_LDADD = $(API_TEST_LIBS)
tests_api_lifecycle_LDFLAGS = -no-install
tests_api_limits_LDADD = $(API_TEST_LIBS)
tests_api_limits_LDFLAGS = -no-install
tests_api_locks_LDADD = $(API_TEST_LIBS)
tests_api_locks_LDFLAGS = -no-install
tests_api_ordering_LDADD = $(API_TEST_LIBS)
tests_api_ordering_LDFLAGS = -no-install
tests_api_partitions_LDADD = $(API_TEST_LIBS)
tests_api_partitions_LDFLAGS = -no-install
tests_api_profile_LDADD = $(API_TEST_LIBS)
tests_api_profile_LDFLAGS = -no-install
tests_api_rma_LDADD = $(API_TEST_LIBS)
tests_api_rma_LDFLAGS = -no-install
tests_api_rounding_LDADD = $(API_TEST_LIBS)
tests_api_rounding_LDFLAGS = -no-install
tests_api_setup_LDADD = $(API_TEST_LIBS)
tests_api_setup_LDFLAGS = -no-install
tests_api_signals_LDADD = $(API_TEST_LIBS)
tests_api_signals_LDFLAGS = -no-install
tests_api_space_attach_LDADD = $(API_TEST_LIBS)
tests_api_space_attach_LDFLAGS = -no-install
tests_api_space_create_LDADD = $(API_TEST_LIBS)
tests_api_space_create_LDFLAGS = -no-install
tests_api_spaces_LDADD = $(API_TEST_LIBS)
tests_api_spaces_LDFLAGS = -no-install
tests_api_std_complex_LDADD = $(API_TEST_LIBS)
tests_api_std_complex_LDFLAGS = -no-install
tests_api_teams_LDADD = $(API_TEST_LIBS)
tests_api_teams_LDFLAGS = -no-install
tests_api_threads_LDADD = $(API_TEST_LIBS)
tests_api_threads_LDFLAGS = -no-install
tests_api_waits_LDADD = $(API_TEST_LIBS)
tests_api_waits_LDFLAGS = -no-install

EXTRA_DIST += tests/api/programs.py tests/api/test_api.py tests/api/test_api_scenarios.py \
	tests/sanitizers
