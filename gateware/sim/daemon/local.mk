if HAVE_VERILATOR
pkglibexec_PROGRAMS = gateware/sim/daemon/strata-cardsim
gateware_sim_daemon_strata_cardsim_CFLAGS = $(AM_CFLAGS)
gateware_sim_daemon_strata_cardsim_CXXFLAGS = $(SIM_CXXFLAGS)
gateware_sim_daemon_strata_cardsim_LDADD = $(SIM_LIBS)
gateware_sim_daemon_strata_cardsim_SOURCES = \
	gateware/sim/daemon/card_blocks.cpp gateware/sim/daemon/card_blocks.h \
	gateware/sim/daemon/client.cpp gateware/sim/daemon/client.h \
	gateware/sim/daemon/handles.cpp gateware/sim/daemon/handles.h \
	gateware/sim/daemon/iommu.cpp gateware/sim/daemon/iommu.h \
	gateware/sim/daemon/kernel.cpp gateware/sim/daemon/kernel.h \
	gateware/sim/daemon/kernel_card_memory.cpp \
	gateware/sim/daemon/kernel_groups.cpp \
	gateware/sim/daemon/kernel_memory.cpp \
	gateware/sim/daemon/kernel_windows.cpp \
	gateware/sim/daemon/main.cpp \
	gateware/sim/daemon/registers.cpp gateware/sim/daemon/registers.h \
	gateware/sim/daemon/server.cpp gateware/sim/daemon/server.h \
	transports/fpga/simulated/packet.c
endif
