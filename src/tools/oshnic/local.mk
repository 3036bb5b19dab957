bin_PROGRAMS += src/tools/oshnic/oshnic
src_tools_oshnic_oshnic_SOURCES = $(tool_sources) \
	src/tools/oshnic/main.c \
	src/tools/oshnic/show.c src/tools/oshnic/show.h
src_tools_oshnic_oshnic_LDADD = libstrata.la
dist_toolman_DATA += docs/man/oshnic.1
