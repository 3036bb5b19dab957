bin_PROGRAMS += src/tools/oshpool/oshpool
src_tools_oshpool_oshpool_LDADD = libstrata.la
src_tools_oshpool_oshpool_SOURCES = $(pool_manager_sources) $(tool_sources) $(json_sources) \
	src/tools/oshpool/list.c \
	src/tools/oshpool/list.h \
	src/tools/oshpool/main.c
dist_toolman_DATA += docs/man/oshpool.1
