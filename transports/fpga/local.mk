# Part of the library, since it needs no other. It is apart only for the path of the simulator.
noinst_LTLIBRARIES += transports/fpga/libfpga.la
libstrata_la_LIBADD += transports/fpga/libfpga.la

library_to_simulator = $(shell $(path_from) '$(libdir)' '$(pkglibexecdir)/strata-cardsim')
transports_fpga_libfpga_la_CPPFLAGS = $(AM_CPPFLAGS) \
	-DSTRATA_LIBRARY_TO_SIMULATOR='"$(library_to_simulator)"'
transports_fpga_libfpga_la_CFLAGS = $(LIBRARY_CFLAGS)
transports_fpga_libfpga_la_SOURCES = \
	transports/fpga/card.c transports/fpga/card.h \
	transports/fpga/card_memory.c transports/fpga/card_memory.h \
	transports/fpga/channels.c transports/fpga/channels.h \
	transports/fpga/collectives.c transports/fpga/collectives.h \
	transports/fpga/counters.c transports/fpga/counters.h \
	transports/fpga/device.h \
	transports/fpga/device_groups.h \
	transports/fpga/device_pci.c transports/fpga/device_pci.h \
	transports/fpga/device_pci_options.c \
	transports/fpga/device_types.h \
	transports/fpga/failure.c transports/fpga/failure.h \
	transports/fpga/fpga.c transports/fpga/fpga.h \
	transports/fpga/group_plan.c transports/fpga/group_plan.h \
	transports/fpga/ledger.c transports/fpga/ledger.h \
	transports/fpga/operations.c transports/fpga/operations.h \
	transports/fpga/posting.h \
	transports/fpga/queue.c transports/fpga/queue.h \
	transports/fpga/simulated/backing.c transports/fpga/simulated/backing.h \
	transports/fpga/simulated/device.c \
	transports/fpga/simulated/groups.c transports/fpga/simulated/groups.h \
	transports/fpga/simulated/hiding.c transports/fpga/simulated/hiding.h \
	transports/fpga/simulated/packet.c transports/fpga/simulated/packet.h \
	transports/fpga/simulated/process.c \
	transports/fpga/simulated/protocol.h \
	transports/fpga/simulated/simulator.h \
	transports/fpga/stores.c transports/fpga/stores.h \
	transports/fpga/streams.c transports/fpga/streams.h \
	transports/fpga/strided.c transports/fpga/strided.h \
	transports/fpga/summary.c transports/fpga/summary.h \
	transports/fpga/twins.c transports/fpga/twins.h \
	transports/fpga/unfenced.h \
	transports/fpga/watchdog.c transports/fpga/watchdog.h \
	transports/fpga/window.c transports/fpga/window.h
