libstrata_la_SOURCES += \
	src/check/board.c \
	src/check/board.h \
	src/check/checker.c \
	src/check/checker.h \
	src/check/checks.h \
	src/check/contexts.c \
	src/check/deadlock.c \
	src/check/globals.c \
	src/check/leaks.c \
	src/check/locks.c \
	src/check/matching.c \
	src/check/operands.c \
	src/check/signature.c \
	src/check/signature.h \
	src/check/spaces.c \
	src/check/spacing.c \
	src/check/teams.c \
	src/check/unsynchronised.c \
	src/check/words.c \
	src/check/words.h
