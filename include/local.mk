include_HEADERS = include/shmem.h include/shmemx.h include/pshmem.h

mppincludedir = $(includedir)/mpp
mppinclude_HEADERS = include/mpp/shmem.h include/mpp/shmemx.h include/mpp/pshmem.h

familyincludedir = $(includedir)/shmem
familyinclude_HEADERS = \
	include/shmem/atomics.h \
	include/shmem/collectives.h \
	include/shmem/contexts.h \
	include/shmem/declare.h \
	include/shmem/deprecated.h \
	include/shmem/generic.h \
	include/shmem/memory.h \
	include/shmem/overloads.h \
	include/shmem/profile.h \
	include/shmem/rma.h \
	include/shmem/setup.h \
	include/shmem/signals.h \
	include/shmem/spaces.h \
	include/shmem/sync.h \
	include/shmem/teams.h \
	include/shmem/types.h
