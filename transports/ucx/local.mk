if HAVE_UCX
lib_LTLIBRARIES += libshmem-ucx.la
libshmem_ucx_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden $(UCX_CFLAGS)
libshmem_ucx_la_LIBADD = $(UCX_LIBS)
libshmem_ucx_la_LDFLAGS = -module -avoid-version
libshmem_ucx_la_SOURCES = \
	transports/ucx/context.c \
	transports/ucx/memory.c \
	transports/ucx/operations.c \
	transports/ucx/port.c \
	transports/ucx/ucx.h
endif
