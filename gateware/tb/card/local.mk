# The whole-card tests, and the rig that they share with the card's benchmark. They are built
# only when asked for by name.

EXTRA_DIST += gateware/tb/.clang-tidy gateware/tb/card/mutants.py \
	gateware/tb/card/ordering_rules.toml tests/mutants

if HAVE_VERILATOR
EXTRA_LTLIBRARIES += gateware/tb/card/librig.la
gateware_tb_card_librig_la_CFLAGS = $(AM_CFLAGS)
gateware_tb_card_librig_la_CXXFLAGS = $(SIM_CXXFLAGS)
gateware_tb_card_librig_la_SOURCES = \
	gateware/tb/card/descriptor.cpp gateware/tb/card/descriptor.h \
	gateware/tb/card/expect.cpp gateware/tb/card/expect.h \
	gateware/tb/card/group.cpp gateware/tb/card/group.h transports/fpga/group_plan.c \
	gateware/tb/card/window.cpp gateware/tb/card/window.h \
	gateware/tb/card/flow.cpp gateware/tb/card/flow.h \
	gateware/tb/card/host.cpp gateware/tb/card/host.h \
	gateware/tb/card/memory.cpp gateware/tb/card/memory.h \
	gateware/tb/card/pair.cpp gateware/tb/card/pair.h \
	gateware/tb/card/queue.cpp gateware/tb/card/queue.h \
	gateware/tb/card/region.cpp gateware/tb/card/region.h \
	gateware/tb/card/rig.cpp gateware/tb/card/rig.h \
	gateware/tb/card/roce.cpp gateware/tb/card/roce.h

EXTRA_PROGRAMS += gateware/tb/card/whole_card gateware/tb/card/whole_card_coverage
gateware_tb_card_whole_card_CXXFLAGS = $(SIM_CXXFLAGS)
gateware_tb_card_whole_card_LDADD = gateware/tb/card/librig.la $(SIM_LIBS)
gateware_tb_card_whole_card_SOURCES = \
	gateware/tb/card/main.cpp \
	gateware/tb/card/peer.cpp gateware/tb/card/peer.h \
	gateware/tb/card/stream.cpp gateware/tb/card/stream.h \
	gateware/tb/card/tally.cpp gateware/tb/card/tally.h \
	gateware/tb/card/test.h \
	gateware/tb/card/test_board.cpp \
	gateware/tb/card/test_collectives.cpp \
	gateware/tb/card/test_congestion.cpp \
	gateware/tb/card/test_descriptors.cpp \
	gateware/tb/card/test_first.cpp \
	gateware/tb/card/test_frames.cpp \
	gateware/tb/card/test_lifecycle.cpp \
	gateware/tb/card/test_load_store.cpp \
	gateware/tb/card/test_memory.cpp \
	gateware/tb/card/test_opcodes.cpp \
	gateware/tb/card/test_ordering.cpp \
	gateware/tb/card/test_packing.cpp \
	gateware/tb/card/test_paths.cpp \
	gateware/tb/card/test_ports.cpp \
	gateware/tb/card/test_protection.cpp \
	gateware/tb/card/test_random.cpp \
	gateware/tb/card/test_requester.cpp \
	gateware/tb/card/test_responder.cpp \
	gateware/tb/card/test_sharing.cpp \
	gateware/tb/card/test_strides.cpp \
	gateware/tb/card/test_windows.cpp \
	gateware/tb/card/worker.cpp gateware/tb/card/worker.h

# The same objects with another model. Naming a C++ file makes Automake link it as C++.
gateware_tb_card_whole_card_coverage_SOURCES =
EXTRA_gateware_tb_card_whole_card_coverage_SOURCES = gateware/tb/card/main.cpp
gateware_tb_card_whole_card_coverage_LDADD = $(gateware_tb_card_whole_card_OBJECTS) \
	gateware/tb/card/librig.la $(SIM_COVERAGE_LIBS)
gateware_tb_card_whole_card_coverage_DEPENDENCIES = $(gateware_tb_card_whole_card_coverage_LDADD)

# The same again, with a model whose ordering rules can be taken out.
EXTRA_PROGRAMS += gateware/tb/card/whole_card_mutants
gateware_tb_card_whole_card_mutants_SOURCES =
EXTRA_gateware_tb_card_whole_card_mutants_SOURCES = gateware/tb/card/main.cpp
gateware_tb_card_whole_card_mutants_LDADD = $(gateware_tb_card_whole_card_OBJECTS) \
	gateware/tb/card/librig.la gateware/sim/libboard.la gateware/sim/mutants/libnic.a
gateware_tb_card_whole_card_mutants_DEPENDENCIES = $(gateware_tb_card_whole_card_mutants_LDADD)

# A card with the template application, card memory, two ports and no other option. Its few tests
# take less time than optimising it would.
EXTRA_PROGRAMS += gateware/tb/card/template_card
gateware_tb_card_template_card_CXXFLAGS = $(SIM_CXXFLAGS)
gateware_tb_card_template_card_SOURCES = gateware/tb/card/test_template.cpp
gateware_tb_card_template_card_LDADD = gateware/tb/card/whole_card-main.$(OBJEXT) \
	gateware/tb/card/librig.la gateware/sim/libboard.la gateware/sim/template/libnic.a
gateware_tb_card_template_card_DEPENDENCIES = $(gateware_tb_card_template_card_LDADD)
CLEANFILES += gateware/tb/card/template_card gateware/sim/template/*

gateware/sim/template/verilated.stamp: $(rtl_lists) $(sim_rtl) $(srcdir)/gateware/sim/model.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $(@D)/Vnic* && $(verilate) --trace --trace-depth 1 \
		-DNIC_APPLICATION=nic_template -DNIC_OPTIONS=41 $(sim_rtl) && touch $@

gateware/sim/template/libnic.a: gateware/sim/template/verilated.stamp $(sim_driver)
	$(AM_V_CXX)$(MAKE) -s -f $(srcdir)/gateware/sim/model.mk dir=$(@D) srcdir='$(srcdir)' \
		CXX='$(CXX)' AR='$(AR)' VERILATOR='$(VERILATOR)' MODEL_OPTIMISATION=-O0

EXTRA_PROGRAMS += bench/nic
bench_nic_CXXFLAGS = $(SIM_CXXFLAGS)
bench_nic_LDADD = gateware/tb/card/librig.la $(SIM_LIBS)
bench_nic_SOURCES = \
	bench/card/main.cpp bench/card/report.h \
	bench/card/core.cpp bench/card/fetch.cpp \
	bench/card/memory.cpp \
	bench/card/windows.cpp \
	bench/card/collectives.cpp \
	bench/card/network.cpp

CLEANFILES += bench/nic gateware/tb/card/librig.la gateware/tb/card/whole_card \
	gateware/tb/card/whole_card_coverage gateware/tb/card/whole_card_mutants
card_test_programs = gateware/tb/card/whole_card$(EXEEXT) bench/nic$(EXEEXT) \
	gateware/tb/card/template_card$(EXEEXT)
endif

.PHONY: card-test-programs
card-test-programs: $(card_test_programs)
