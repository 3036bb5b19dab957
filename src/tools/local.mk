bin_PROGRAMS += src/tools/oshcc/oshcc src/tools/oshcc/oshc++ src/tools/oshrun/oshrun

tool_sources = src/tools/common/tool.c src/tools/common/tool.h
json_sources = src/tools/common/json_string.c src/tools/common/json_string.h

wrapper_sources = $(tool_sources) \
	src/tools/oshcc/folders.c \
	src/tools/oshcc/intent.c \
	src/tools/oshcc/main.c \
	src/tools/oshcc/oshcc.h
wrapper_cppflags = $(AM_CPPFLAGS) -DSTRATA_BINDIR='"$(bindir)"' -DSTRATA_LIBDIR='"$(libdir)"' \
	-DSTRATA_INCLUDEDIR='"$(includedir)"'

src_tools_oshcc_oshcc_SOURCES = $(wrapper_sources)
src_tools_oshcc_oshcc_CPPFLAGS = $(wrapper_cppflags) -DSTRATA_COMPILER='"$(CC)"'
src_tools_oshcc_oshc___SOURCES = $(wrapper_sources)
src_tools_oshcc_oshc___CPPFLAGS = $(wrapper_cppflags) -DSTRATA_COMPILER='"$(CXX)"' -DSTRATA_WRAP_CXX

src_tools_oshrun_oshrun_SOURCES = $(tool_sources) \
	src/tools/oshrun/binding.c src/tools/oshrun/binding.h \
	src/tools/oshrun/boards.c src/tools/oshrun/boards.h \
	src/tools/oshrun/descendants.c src/tools/oshrun/descendants.h \
	src/tools/oshrun/errors.c src/tools/oshrun/errors.h \
	src/tools/oshrun/escort.c src/tools/oshrun/escort.h \
	src/tools/oshrun/front.c src/tools/oshrun/front.h \
	src/tools/oshrun/gate.c src/tools/oshrun/gate.h \
	src/tools/oshrun/handover.c src/tools/oshrun/handover.h \
	src/tools/oshrun/hosts.c src/tools/oshrun/hosts.h \
	src/tools/oshrun/inquiry.c src/tools/oshrun/inquiry.h \
	src/tools/oshrun/job.c src/tools/oshrun/job.h \
	src/tools/oshrun/job_info.c src/tools/oshrun/job_info.h \
	src/tools/oshrun/main.c \
	src/tools/oshrun/options.c src/tools/oshrun/options.h \
	src/tools/oshrun/output.c src/tools/oshrun/output.h \
	src/tools/oshrun/peer_user.c src/tools/oshrun/peer_user.h \
	src/tools/oshrun/program.c src/tools/oshrun/program.h \
	src/tools/oshrun/relay.c src/tools/oshrun/relay.h \
	src/tools/oshrun/server.c src/tools/oshrun/server.h \
	src/tools/oshrun/slurm.c src/tools/oshrun/slurm.h \
	src/tools/oshrun/spawn.c src/tools/oshrun/spawn.h \
	src/tools/oshrun/supervisor.c src/tools/oshrun/supervisor.h \
	src/tools/oshrun/system.c src/tools/oshrun/system.h
src_tools_oshrun_oshrun_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS) $(HWLOC_CFLAGS)
src_tools_oshrun_oshrun_LDADD = libstrata.la $(PMIX_LIBS) $(HWLOC_LIBS)

pkgconfigdir = $(libdir)/pkgconfig
cmakepackagedir = $(libdir)/cmake/StrataSHMEM
pkgconfig_DATA = shmem.pc
cmakepackage_DATA = StrataSHMEMConfig.cmake StrataSHMEMConfigVersion.cmake
modulefiledir = $(datadir)/modulefiles/$(PACKAGE_TARNAME)
modulefile_DATA = modulefiles/$(PACKAGE_VERSION)
CLEANFILES += $(pkgconfig_DATA) $(cmakepackage_DATA) $(modulefile_DATA)
EXTRA_DIST += \
	src/tools/packaging/modulefile.in \
	src/tools/packaging/shmem.pc.in \
	src/tools/packaging/StrataSHMEMConfig.cmake.in \
	src/tools/packaging/StrataSHMEMConfigVersion.cmake.in

# $(path_from) FOLDER TARGET prints the relative path from one to the other.
path_from = realpath --canonicalize-missing --no-symlinks --relative-to
fill_in_paths = $(AM_V_GEN)sed -e 's|[@]VERSION[@]|$(PACKAGE_VERSION)|' \
	-e "s|[@]PC_TO_PREFIX[@]|$$($(path_from) '$(pkgconfigdir)' '$(prefix)/')|" \
	-e "s|[@]PC_TO_INCLUDEDIR[@]|$$($(path_from) '$(pkgconfigdir)' '$(includedir)')|" \
	-e "s|[@]CMAKE_TO_INCLUDEDIR[@]|$$($(path_from) '$(cmakepackagedir)' '$(includedir)')|" \
	-e "s|[@]CMAKE_TO_BINDIR[@]|$$($(path_from) '$(cmakepackagedir)' '$(bindir)')|" \
	$(srcdir)/src/tools/packaging/$@.in >$@

shmem.pc: src/tools/packaging/shmem.pc.in Makefile
	$(fill_in_paths)
StrataSHMEMConfig.cmake: src/tools/packaging/StrataSHMEMConfig.cmake.in Makefile
	$(fill_in_paths)
StrataSHMEMConfigVersion.cmake: src/tools/packaging/StrataSHMEMConfigVersion.cmake.in Makefile
	$(fill_in_paths)

modulefiles/$(PACKAGE_VERSION): src/tools/packaging/modulefile.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]VERSION[@]|$(PACKAGE_VERSION)|' \
		$(foreach folder,prefix bindir libdir mandir,\
		-e "s|[@]$(folder)[@]|$$($(path_from) '$(modulefiledir)' '$($(folder))/')|") $< >$@

toolmandir = $(mandir)/man1
dist_toolman_DATA = docs/man/oshcc.1 docs/man/oshc++.1 docs/man/oshrun.1
