routine_pages = \
	docs/man/shmem_atomic_add.3 \
	docs/man/shmem_barrier.3 \
	docs/man/shmem_barrier_all.3 \
	docs/man/shmem_broadcast.3 \
	docs/man/shmem_ctx_create.3 \
	docs/man/shmem_init.3 \
	docs/man/shmem_iput.3 \
	docs/man/shmem_malloc.3 \
	docs/man/shmem_my_pe.3 \
	docs/man/shmem_partition_malloc.3 \
	docs/man/shmem_pcontrol.3 \
	docs/man/shmem_ptr.3 \
	docs/man/shmem_put.3 \
	docs/man/shmem_put_signal.3 \
	docs/man/shmem_quiet.3 \
	docs/man/shmem_set_lock.3 \
	docs/man/shmem_space_create.3 \
	docs/man/shmem_space_get_config.3 \
	docs/man/shmem_space_malloc.3 \
	docs/man/shmem_sum_reduce.3 \
	docs/man/shmem_team_split_strided.3 \
	docs/man/shmem_wait_until.3 \
	docs/man/shmemx_profile_read.3 \
	docs/man/shmemx_space_persist.3 \
	docs/man/start_pes.3

dist_man3_MANS = $(routine_pages)
dist_man7_MANS = docs/man/shmem.7
EXTRA_DIST += docs/man/links.awk docs/profile.png $(wildcard $(srcdir)/docs/*.md)

# Every routine's name leads to its family's page. One awk writes all the links, since starting ln
# two thousand times would take seconds.
page_links = $(CC) -E $(srcdir)/include/shmemx.h | \
	$(AWK) -v folder='$(DESTDIR)$(man3dir)' -v action=$(1) -f $(srcdir)/docs/man/links.awk \
	$(addprefix $(srcdir)/,$(routine_pages)) -

.PHONY: install-page-links uninstall-page-links
install-data-local: install-page-links
install-page-links:
	$(MKDIR_P) '$(DESTDIR)$(man3dir)'
	$(AM_V_GEN)umask 022 && $(call page_links,write)

uninstall-local: uninstall-page-links
uninstall-page-links:
	$(AM_V_at)test ! -d '$(DESTDIR)$(man3dir)' || \
		$(call page_links,list) | (cd '$(DESTDIR)$(man3dir)' && xargs rm -f)
