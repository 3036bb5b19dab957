# The simulated card. A program that uses it takes $(SIM_CXXFLAGS) and $(SIM_LIBS).

EXTRA_DIST += gateware/sim/model.mk gateware/sim/nic_sim_top.sv gateware/sim/rtl.cpp
dist_pkgdata_DATA = gateware/sim/strata_nic.lua
EXTRA_PROGRAMS =
EXTRA_LTLIBRARIES =

if HAVE_VERILATOR
SIM_CXXFLAGS = -std=c++17 -pthread -Wall -Wextra -Wshadow $(WERROR)
SIM_LIBS = gateware/sim/libboard.la gateware/sim/model/libnic.a
# The same with line coverage: each card leaves card-*.dat in the working directory.
SIM_COVERAGE_LIBS = gateware/sim/libboard.la gateware/sim/coverage/libnic.a

noinst_LTLIBRARIES += gateware/sim/libboard.la
gateware_sim_libboard_la_CXXFLAGS = $(SIM_CXXFLAGS)
gateware_sim_libboard_la_LIBADD = -lpthread
gateware_sim_libboard_la_SOURCES = \
	gateware/sim/axi_master.cpp gateware/sim/axi_master.h gateware/sim/load_store_pins.h \
	gateware/sim/bus.cpp gateware/sim/bus.h \
	gateware/sim/capture.cpp gateware/sim/capture.h \
	gateware/sim/card.cpp gateware/sim/card.h \
	gateware/sim/card_memory.cpp gateware/sim/card_memory.h gateware/sim/memory_pins.h \
	gateware/sim/clock.h \
	gateware/sim/faults.cpp gateware/sim/faults.h \
	gateware/sim/frame.cpp gateware/sim/frame.h \
	gateware/sim/host_memory.cpp gateware/sim/host_memory.h \
	gateware/sim/mac.cpp gateware/sim/mac.h \
	gateware/sim/pins.h \
	gateware/sim/random.h \
	gateware/sim/rtl.h \
	gateware/sim/switch.cpp gateware/sim/switch.h \
	gateware/sim/world.cpp gateware/sim/world.h

rtl_lists = $(srcdir)/gateware/rtl/sources.f $(srcdir)/gateware/card/sources.f
sim_rtl := $(addprefix $(srcdir)/,$(shell cat $(rtl_lists) 2>/dev/null) gateware/sim/nic_sim_top.sv)
sim_driver = $(addprefix $(srcdir)/gateware/sim/,model.mk rtl.cpp rtl.h pins.h memory_pins.h \
	load_store_pins.h clock.h)

# Warnings are for the lint to find: a newer Verilator's must not stop a user's build. Split
# functions compile in a third of the time.
verilate = $(VERILATOR) --cc -O3 --x-assign fast --timescale 1ns/1ns -Wno-fatal -Wno-lint \
	-Wno-style --no-skip-identical --output-split-cfuncs 1000 --top-module nic_sim_top \
	--prefix Vnic --Mdir $(@D)

# More of Verilator's arguments, such as -DNIC_APPLICATION=NAME and that module's file.
NIC_FLAGS =
check-nic-flags:
gateware/sim/model/flags: check-nic-flags
	@$(MKDIR_P) $(@D) && { echo '$(NIC_FLAGS)' | cmp -s - $@ || echo '$(NIC_FLAGS)' >$@; }

gateware/sim/model/verilated.stamp: $(rtl_lists) $(sim_rtl) $(srcdir)/gateware/sim/model.mk \
		gateware/sim/model/flags $(filter %.sv,$(NIC_FLAGS))
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $(@D)/Vnic* && \
		$(verilate) --trace --trace-structs --trace-max-array 4 --no-trace-params $(sim_rtl) \
		$(NIC_FLAGS) && touch $@

gateware/sim/coverage/verilated.stamp: $(rtl_lists) $(sim_rtl) $(srcdir)/gateware/sim/model.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $(@D)/Vnic* && \
		$(verilate) --coverage-line $(sim_rtl) && touch $@

# Its tables are short, since clearing the full ones would take most of each test's time.
gateware/sim/mutants/verilated.stamp: $(rtl_lists) $(sim_rtl) $(srcdir)/gateware/sim/model.mk \
		$(srcdir)/gateware/tb/card/mutants.py $(srcdir)/gateware/tb/card/ordering_rules.toml
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $(@D)/Vnic* && \
		python3 $(srcdir)/gateware/tb/card/mutants.py $(@D)/card.sv $(sim_rtl) && \
		$(verilate) --trace --trace-depth 1 -DNIC_QUEUES=256 -DNIC_CHANNELS=256 \
		-DNIC_REGIONS=256 $(@D)/card.sv && touch $@

gateware/sim/model/libnic.a: gateware/sim/model/verilated.stamp
gateware/sim/coverage/libnic.a: gateware/sim/coverage/verilated.stamp
gateware/sim/mutants/libnic.a: gateware/sim/mutants/verilated.stamp
gateware/sim/model/libnic.a gateware/sim/coverage/libnic.a gateware/sim/mutants/libnic.a: \
		$(sim_driver)
	$(AM_V_CXX)$(MAKE) -s -f $(srcdir)/gateware/sim/model.mk dir=$(@D) srcdir='$(srcdir)' \
		CXX='$(CXX)' AR='$(AR)' VERILATOR='$(VERILATOR)'

CLEANFILES += gateware/sim/model/* gateware/sim/coverage/* gateware/sim/mutants/*
endif

include gateware/tb/card/local.mk
include gateware/sim/qemu/local.mk
include gateware/sim/daemon/local.mk
