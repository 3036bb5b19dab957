bin_PROGRAMS += src/tools/oshinfo/oshinfo
dist_toolman_DATA += docs/man/oshinfo.1

# It binds PEs with oshrun's code and plans with the library's, so that its forecast is theirs.
src_tools_oshinfo_oshinfo_SOURCES = $(tool_sources) $(json_sources) \
	src/tools/oshcc/folders.c \
	src/tools/oshinfo/forecast.c \
	src/tools/oshinfo/json.c \
	src/tools/oshinfo/main.c \
	src/tools/oshinfo/measure.c \
	src/tools/oshinfo/oshinfo.h \
	src/tools/oshrun/binding.c
src_tools_oshinfo_oshinfo_CPPFLAGS = $(wrapper_cppflags) $(HWLOC_CFLAGS)
src_tools_oshinfo_oshinfo_LDADD = libstrata.la
