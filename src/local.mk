# Arithmetic wraps because reductions may overflow; the simd pragma needs no OpenMP runtime.
LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-plt -fno-strict-aliasing -fwrapv -fopenmp-simd

# Everything below the entry points. The unit tests link this too.
noinst_LTLIBRARIES += libstrata.la
libstrata_la_CFLAGS = $(LIBRARY_CFLAGS) $(HWLOC_CFLAGS) $(NUMA_CFLAGS) $(PMIX_CFLAGS) \
	$(MEMKIND_CFLAGS)
libstrata_la_LIBADD = $(HWLOC_LIBS) $(NUMA_LIBS) $(PMIX_LIBS) $(DL_LIBS)
libstrata_la_SOURCES = \
	src/base/launcher.c \
	src/base/launcher.h \
	src/base/message.c \
	src/base/message.h \
	src/base/path.h \
	src/base/settings.c \
	src/base/settings.h \
	src/base/source.c \
	src/base/source.h \
	src/base/source_addr2line.c \
	src/base/source_libdw.c \
	src/base/source_readers.h \
	src/base/system.c \
	src/base/system.h \
	src/base/text.c \
	src/base/text.h \
	src/base/thread.c \
	src/base/thread.h \
	src/base/utf8.c \
	src/base/utf8.h \
	src/base/util.h \
	src/base/variables.c \
	src/base/variables.h \
	src/base/wait.c \
	src/base/wait.h \
	src/collectives/alltoall.c \
	src/collectives/broadcast.c \
	src/collectives/collect.c \
	src/collectives/collectives.h \
	src/collectives/kernels.c \
	src/collectives/kernels.h \
	src/collectives/integers.c \
	src/collectives/integers.h \
	src/collectives/reduce.c \
	src/collectives/scan.c \
	src/collectives/share.c \
	src/collectives/share.h \
	src/collectives/steps.h \
	src/core/active_set.c \
	src/core/active_set.h \
	src/core/batch.c \
	src/core/batch.h \
	src/core/call.h \
	src/core/awaited.c \
	src/core/awaited.h \
	src/core/condition.c \
	src/core/condition.h \
	src/core/context.c \
	src/core/context.h \
	src/core/control.c \
	src/core/control.h \
	src/core/departure.c \
	src/core/departure.h \
	src/core/ending.c \
	src/core/ending.h \
	src/core/errands.c \
	src/core/errands.h \
	src/core/exchange.c \
	src/core/exchange.h \
	src/core/exhaustion.c \
	src/core/exhaustion.h \
	src/core/extent_tree.c \
	src/core/extent_tree.h \
	src/core/fam.c \
	src/core/fam.h \
	src/core/flat_lock.c \
	src/core/flat_lock.h \
	src/core/globals.c \
	src/core/globals.h \
	src/core/group.h \
	src/core/heap.c \
	src/core/heap.h \
	src/core/incoherent.c \
	src/core/incoherent.h \
	src/core/info.c \
	src/core/info.h \
	src/core/introduction.c \
	src/core/introduction.h \
	src/core/job.c \
	src/core/job.h \
	src/core/ledger.c \
	src/core/ledger.h \
	src/core/lock.c \
	src/core/lock.h \
	src/core/mailbox.c \
	src/core/mailbox.h \
	src/core/memory_errors.c \
	src/core/memory_errors.h \
	src/core/network.c \
	src/core/network.h \
	src/core/nodes.c \
	src/core/nodes.h \
	src/core/offload.c \
	src/core/offload.h \
	src/core/operations.c \
	src/core/operations.h \
	src/core/partitions.c \
	src/core/partitions.h \
	src/core/persist.c \
	src/core/persist.h \
	src/core/polling.c \
	src/core/polling.h \
	src/core/reporter.c \
	src/core/reporter.h \
	src/core/route.c \
	src/core/route.h \
	src/core/space.c \
	src/core/space.h \
	src/core/space_attach.c \
	src/core/space_card.c \
	src/core/space_card.h \
	src/core/space_create.c \
	src/core/space_home.c \
	src/core/space_home.h \
	src/core/space_name.c \
	src/core/space_name.h \
	src/core/split.c \
	src/core/split.h \
	src/core/stall.c \
	src/core/stall.h \
	src/core/strides.h \
	src/core/team.c \
	src/core/team.h \
	src/core/tree.c \
	src/core/tree.h \
	src/core/watch.c \
	src/core/watch.h \
	src/core/window.c \
	src/core/window.h \
	transports/catalog.c \
	transports/catalog.h \
	transports/fabric.h \
	transports/region.c \
	transports/region.h \
	transports/relay/background.c \
	transports/relay/background.h \
	transports/relay/channel.c \
	transports/relay/channel.h \
	transports/relay/gather.c \
	transports/relay/gather.h \
	transports/relay/link.c \
	transports/relay/link.h \
	transports/relay/offload.c \
	transports/relay/offload.h \
	transports/relay/port.c \
	transports/relay/port.h \
	transports/relay/relay.c \
	transports/relay/relay.h \
	transports/relay/serve.c \
	transports/relay/serve.h \
	transports/relay/state.h \
	transports/relay/watchdog.c \
	transports/relay/watchdog.h \
	transports/relay/window.c \
	transports/relay/window.h \
	transports/relay/wire.h \
	transports/offload.h \
	transports/transport.h

include src/hangs/local.mk

lib_LTLIBRARIES += libshmem.la
libshmem_la_CFLAGS = $(LIBRARY_CFLAGS)
libshmem_la_LIBADD = libstrata.la
# Never unloaded: exit and fork handlers point into it.
libshmem_la_LDFLAGS = -version-info 2:0:1 -Wl,--version-script=$(srcdir)/src/libshmem.map -Wl,-z,nodelete
EXTRA_libshmem_la_DEPENDENCIES = src/libshmem.map
EXTRA_DIST += src/libshmem.map
libshmem_la_SOURCES = \
	src/api/atomics.c \
	src/api/collectives.c \
	src/api/contexts.c \
	src/api/define.h \
	src/api/fam.c \
	src/api/memory.c \
	src/api/open_mpi.c \
	src/api/rma.c \
	src/api/setup.c \
	src/api/spaces.c \
	src/api/sync.c \
	src/api/teams.c
