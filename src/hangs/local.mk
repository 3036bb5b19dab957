# The report on a hung job. It needs src/base alone, and oshrun links the readers' side.
libstrata_la_SOURCES += \
	src/hangs/board.h \
	src/hangs/notice.c src/hangs/notice.h \
	src/hangs/observe.c src/hangs/observe.h \
	src/hangs/pe_set.c src/hangs/pe_set.h \
	src/hangs/report.c src/hangs/report.h \
	src/hangs/sighting.c src/hangs/sighting.h \
	src/hangs/task.c src/hangs/task.h \
	src/hangs/wording.c src/hangs/wording.h
