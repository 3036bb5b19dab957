# Compiles what Verilator has written in $(dir), with its run-time library and rtl.cpp, into
# $(dir)/libnic.a. It is a make of its own, since only Verilator knows what the files will be called.

runtime := $(shell $(VERILATOR) --getenv VERILATOR_ROOT)/include

include $(dir)/Vnic_classes.mk

hot := $(VM_CLASSES_FAST)
cold := $(VM_CLASSES_SLOW)
support := $(VM_SUPPORT_FAST) $(VM_SUPPORT_SLOW)
runtime_objects := $(patsubst %,$(dir)/%.o,$(sort $(VM_GLOBAL_FAST) $(VM_GLOBAL_SLOW)))

# Verilator's headers take longer to read than most of its files take to compile, so the files are
# compiled in three groups. Only the logic is worth optimising. CXXFLAGS is left out: debugging
# information for generated code doubles the time and helps nobody.
groups := $(dir)/hot.o $(dir)/cold.o $(dir)/support.o
MODEL_OPTIMISATION = -O2
compile = $(CXX) -std=c++17 -fPIC -pthread -I$(srcdir) -I$(dir) -isystem $(runtime) \
	-isystem $(runtime)/vltstd -DVM_COVERAGE=$(VM_COVERAGE) -c -o $@

$(dir)/libnic.a: $(groups) $(dir)/rtl.o $(runtime_objects)
	rm -f $@ && $(AR) crs $@ $^

$(groups): $(dir)/%.o: $(dir)/verilated.stamp
	printf '#include "%s.cpp"\n' $($*) >$(dir)/$*.cpp
	$(compile) -w $(if $(filter hot,$*),$(MODEL_OPTIMISATION),-O0) $(dir)/$*.cpp

$(dir)/rtl.o: $(addprefix $(srcdir)/gateware/sim/,rtl.cpp rtl.h pins.h memory_pins.h \
		load_store_pins.h clock.h) $(dir)/verilated.stamp
	$(compile) -O2 $<

$(runtime_objects): $(dir)/%.o: $(runtime)/%.cpp
	$(compile) -w -O1 $<
