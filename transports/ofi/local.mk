if HAVE_OFI
# Not linked with libfabric: library.c loads it, from the run path if need be.
lib_LTLIBRARIES += libshmem-ofi.la
libshmem_ofi_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden $(OFI_CFLAGS)
libshmem_ofi_la_LIBADD = $(DL_LIBS)
libshmem_ofi_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete \
	$(patsubst -L%,-R%,$(filter -L%,$(OFI_LIBS)))
libshmem_ofi_la_SOURCES = \
	transports/ofi/atomics.c \
	transports/ofi/choice.c \
	transports/ofi/choice.h \
	transports/ofi/domain.c \
	transports/ofi/domain.h \
	transports/ofi/library.c \
	transports/ofi/library.h \
	transports/ofi/memory.c \
	transports/ofi/memory.h \
	transports/ofi/operations.c \
	transports/ofi/operations.h \
	transports/ofi/order.c \
	transports/ofi/plugin.c \
	transports/ofi/pool.c \
	transports/ofi/pool.h \
	transports/ofi/port.c \
	transports/ofi/port.h \
	transports/ofi/progress.c \
	transports/ofi/providers.c \
	transports/ofi/providers.h \
	transports/ofi/request.c \
	transports/ofi/request.h

check_PROGRAMS += tests/network/ofi_contract
tests_network_ofi_contract_LDADD = $(DL_LIBS)

# Without -rpath, libtool would not make it a shared library.
check_LTLIBRARIES = tests/network/ofi_mimic.la
tests_network_ofi_mimic_la_CFLAGS = $(AM_CFLAGS) $(OFI_CFLAGS)
tests_network_ofi_mimic_la_LIBADD = $(DL_LIBS)
tests_network_ofi_mimic_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_network_ofi_mimic_la_SOURCES = tests/network/ofi_mimic.c tests/network/ofi_mimic.h \
	tests/network/ofi_mimic_endpoint.c
EXTRA_tests_network_ofi_contract_DEPENDENCIES = tests/network/ofi_mimic.la
endif
