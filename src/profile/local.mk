libstrata_la_SOURCES += \
	src/profile/book.c \
	src/profile/book.h \
	src/profile/calls.c \
	src/profile/calls.h \
	src/profile/files.c \
	src/profile/files.h \
	src/profile/gather.c \
	src/profile/json.c \
	src/profile/places.c \
	src/profile/places.h \
	src/profile/profile.c \
	src/profile/profile.h \
	src/profile/query.c \
	src/profile/query.h \
	src/profile/quote.c \
	src/profile/quote.h \
	src/profile/record.c \
	src/profile/record.h \
	src/profile/report.h \
	src/profile/sites.c \
	src/profile/sites.h \
	src/profile/summary.c
libshmem_la_SOURCES += src/api/profile.c

# The page is built into the library: what comes before its data, and what comes after.
page_folder = $(srcdir)/src/profile/page
page_scripts = $(page_folder)/format.js $(page_folder)/table.js $(page_folder)/map.js \
	$(page_folder)/charts.js $(page_folder)/sections.js
nodist_libstrata_la_SOURCES = src/profile/page_text.c
CLEANFILES += src/profile/page_text.c
EXTRA_DIST += src/profile/page
src/profile/page_text.c: $(page_folder)/embed.sh $(page_folder)/page.html $(page_folder)/page.css \
		$(page_scripts)
	$(AM_V_GEN)$(MKDIR_P) src/profile && \
		$(SHELL) $(page_folder)/embed.sh $(page_folder)/page.html $(page_folder)/page.css \
		$(page_scripts) >$@.new && mv $@.new $@
