/* Puts one slice in the memory that its configuration asks for, or in the nearest substitute. */
#ifndef STRATA_SPACES_PLACEMENT_H
#define STRATA_SPACES_PLACEMENT_H

#include "spaces/config.h"

/* The page sizes that a slice can have, largest first. The last is the system's own. */
enum { STRATA_PAGE_CLASSES = 3, STRATA_BASE_PAGES = STRATA_PAGE_CLASSES - 1 };
size_t strata_page_class_size(int page_class);

/* The largest class that a configuration's pgsize allows. */
int strata_page_class_for(size_t pgsize);

/* Where a slice goes: the same offset in whichever file has the page size that it ends up with. */
struct strata_slice_home {
    char *address;
    const int *files; /* by page class; negative where the system has no such pages */
    uint64_t file_offset;
    size_t committed_before; /* by members on this machine that come earlier in the team */
};

struct strata_placement {
    shmem_space_config_t obtained;
    int page_class;
    bool fell_short;
    struct strata_reason shortfall;
};

/* Naming a kind, node or page size commits the pages at once. */
bool strata_placement_commits(const shmem_space_config_t *config);

/* Maps the slice over its reserved address. A failure leaves no page behind. */
bool strata_placement_map(const shmem_space_config_t *config, const struct strata_slice_home *home,
                          struct strata_placement *placement, struct strata_reason *why);

#endif
