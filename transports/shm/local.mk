libstrata_la_SOURCES += \
	transports/shm/access.c \
	transports/shm/access.h \
	transports/shm/arena.c \
	transports/shm/arena.h \
	transports/shm/copy.c \
	transports/shm/copy.h \
	transports/shm/files.c \
	transports/shm/files.h \
	transports/shm/freeze.c \
	transports/shm/freeze.h \
	transports/shm/globals.c \
	transports/shm/globals.h \
	transports/shm/image.c \
	transports/shm/image.h \
	transports/shm/slices.c \
	transports/shm/slices.h
