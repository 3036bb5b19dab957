/* Two search trees, of the live spaces and of the live blocks. Variables join the blocks when they
 * are first addressed. One lock guards both, and the book's entries for them. */
#include "profile/sites.h"

#include "core/exchange.h"
#include "core/extent_tree.h"
#include "core/partitions.h"
#include "transports/shm/image.h"

enum { GLOBAL_DATA = 0, FURTHER_SPACES = STRATA_BOOK_SPACES - 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Of struct strata_site_range. A space's site is its rest. */
static void *spaces, *blocks;
/* Advances when an address changes hands, which empties the threads' caches. */
static uint64_t generation;
static size_t rest_of[STRATA_BOOK_SPACES];
static uint64_t live_bytes[STRATA_BOOK_SITES];

static struct strata_site_range *find(void *const *tree, const void *address)
{
    return strata_extent_tree_find(tree, (struct strata_extent){(char *)address, 1});
}

static void insert(void **tree, struct strata_site_range range)
{
    if (strata_extent_tree_find(tree, range.extent)) return;
    struct strata_site_range *copy = strata_allocate(1, sizeof *copy);
    *copy = range;
    strata_extent_tree_add(tree, copy);
}

static void erase(void **tree, struct strata_extent extent)
{
    for (const struct strata_site_range *range; (range = strata_extent_tree_find(tree, extent));) {
        if (tree == &blocks) live_bytes[range->site] -= range->extent.size;
        strata_extent_tree_erase(tree, range->extent);
        __atomic_store_n(&generation, generation + 1, __ATOMIC_RELAXED);
    }
}

static void raise_to(uint64_t *maximum, uint64_t value)
{
    if (*maximum < value) strata_book_store(maximum, value);
}

static uint64_t with_stack(uint64_t identity, struct strata_stack stack)
{
    for (int i = 0; i < STRATA_STACK_DEPTH; i++)
        identity = strata_hash_word(identity, stack.frames[i]);
    return identity;
}

static size_t enter_site(size_t space, enum strata_site_kind kind, struct strata_stack stack)
{
    struct strata_book_head *head = &strata_book->head;
    uint64_t identity =
        with_stack(strata_hash_word(strata_book->spaces[space].identity, kind), stack);
    size_t site = 0;
    for (; site < head->site_count; site++)
        if (strata_book->sites[site].identity == identity) return site;
    if (kind != STRATA_SITE_REST && site - head->space_count == STRATA_NAMED_SITES) {
        strata_book_store(&head->is_abridged, true);
        return rest_of[space];
    }
    strata_book->sites[site] = (struct strata_site_entry){identity, stack, kind, space, 0, 0};
    strata_book_store(&head->site_count, site + 1);
    return site;
}

static size_t enter_space(const struct strata_space_entry *entry)
{
    struct strata_book_head *head = &strata_book->head;
    size_t space = 0;
    for (; space < head->space_count; space++)
        if (strata_book->spaces[space].identity == entry->identity) return space;
    if (space > FURTHER_SPACES) return FURTHER_SPACES;
    if (space == FURTHER_SPACES) {
        strata_book_store(&head->is_abridged, true);
        strata_book->spaces[space] = (struct strata_space_entry){.name = "further spaces"};
    } else {
        strata_book->spaces[space] = *entry;
    }
    strata_book_store(&head->space_count, space + 1);
    rest_of[space] = enter_site(space, STRATA_SITE_REST, (struct strata_stack){{0}});
    return space;
}

static struct strata_space_entry describe(const shmem_space_config_t *config, const char *name,
                                          struct strata_stack stack)
{
    struct strata_space_entry entry = {.stack = stack,
                                       .kind = config->kind,
                                       .page_size = config->pgsize,
                                       .is_flat = (config->flags & SHMEM_SPACE_FLAT) != 0};
    uint64_t seed = with_stack(strata_identity_of_traits(&entry), stack);
    entry.identity = strata_hash(seed, name, strlen(name));
    snprintf(entry.name, sizeof entry.name, "%s", name);
    return entry;
}

static size_t bytes_used(struct shmem_space *space)
{
    pthread_mutex_lock(&space->allocator_lock);
    size_t used = space->allocator.used;
    pthread_mutex_unlock(&space->allocator_lock);
    return used;
}

/* Returns the space's entry. */
static struct strata_space_entry *add_space(const struct strata_extent *extent,
                                            const struct strata_space_entry *description)
{
    size_t space = enter_space(description);
    if (extent) insert(&spaces, (struct strata_site_range){*extent, rest_of[space]});
    return &strata_book->spaces[space];
}

static void add_own_space(const struct strata_extent *extent, size_t size, size_t used,
                          struct strata_space_entry description)
{
    pthread_mutex_lock(&lock);
    struct strata_space_entry *entry = add_space(extent, &description);
    strata_book_store(&entry->created, entry->created + 1);
    raise_to(&entry->size, size);
    raise_to(&entry->peak, used);
    pthread_mutex_unlock(&lock);
}

static void add_heap(struct shmem_space *space, const char *name, struct strata_stack stack)
{
    add_own_space(&space->region->extent, space->config.size, bytes_used(space),
                  describe(&space->config, name, stack));
}

void strata_sites_open(void)
{
    const struct strata_stack none = {{0}};
    size_t data_size = strata_image()->data.size;
    add_own_space(NULL, data_size, data_size,
                  describe(&(shmem_space_config_t){0}, "global data", none));
    add_heap(strata_default_space, "default heap", none);
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++) {
        struct shmem_space *space = strata_partition_space(id);
        if (!space || space == strata_default_space) continue;
        char name[32];
        snprintf(name, sizeof name, "partition %d", id);
        add_heap(space, name, none);
    }
}

static void forget(struct strata_extent extent)
{
    pthread_mutex_lock(&lock);
    erase(&blocks, extent);
    erase(&spaces, extent);
    pthread_mutex_unlock(&lock);
}

void strata_sites_close(void)
{
    forget((struct strata_extent){NULL, SIZE_MAX});
}

void strata_sites_space_created(struct shmem_space *space, const void *caller)
{
    add_heap(space, space->config.name ? space->config.name : "", strata_stack_from(caller));
}

/* Whatever is in no space counts as global data. */
static size_t space_of(const void *address)
{
    const struct strata_site_range *range = find(&spaces, address);
    return range ? strata_book->sites[range->site].space : GLOBAL_DATA;
}

void strata_sites_space_attached(struct shmem_team *team, const struct shmem_space *space)
{
    const struct strata_extent *extent = &space->region->extent;
    struct strata_space_entry description = {0};
    pthread_mutex_lock(&lock);
    if (space->team && space->team->rank == 0)
        description = strata_book->spaces[space_of(extent->base)];
    pthread_mutex_unlock(&lock);
    strata_team_merge(team, &description, sizeof description);
    if (space->team) return;
    description.size = description.created = description.peak = 0;
    pthread_mutex_lock(&lock);
    add_space(extent, &description);
    pthread_mutex_unlock(&lock);
}

void strata_sites_space_ends(const struct shmem_space *space)
{
    forget(space->region->extent);
}

static void add_block(struct strata_site_range block, bool is_new)
{
    struct strata_site_entry *entry = &strata_book->sites[block.site];
    insert(&blocks, block);
    live_bytes[block.site] += block.extent.size;
    if (entry->kind == STRATA_SITE_REST) return;
    strata_book_store(&entry->blocks, entry->blocks + is_new);
    raise_to(&entry->peak, live_bytes[block.site]);
}

void strata_sites_allocated(const void *block, size_t size, struct strata_site_range earlier,
                            const void *caller)
{
    struct strata_stack stack = strata_stack_from(caller);
    size_t used = bytes_used(strata_space_holding(block));
    pthread_mutex_lock(&lock);
    size_t space = space_of(block);
    bool is_new = earlier.extent.size == 0;
    size_t site = is_new ? enter_site(space, STRATA_SITE_BLOCKS, stack) : earlier.site;
    add_block((struct strata_site_range){{(char *)block, size}, site}, is_new);
    raise_to(&strata_book->spaces[space].peak, used);
    pthread_mutex_unlock(&lock);
}

struct strata_site_range strata_sites_freed(const void *block)
{
    pthread_mutex_lock(&lock);
    const struct strata_site_range *found = find(&blocks, block);
    const struct strata_site_range range = found ? *found : (struct strata_site_range){0};
    erase(&blocks, range.extent);
    pthread_mutex_unlock(&lock);
    return range;
}

void strata_sites_restore(struct strata_site_range block)
{
    pthread_mutex_lock(&lock);
    if (block.extent.size != 0) add_block(block, false);
    pthread_mutex_unlock(&lock);
}

/* Called and returns with the lock held, but reads the symbol table without it. */
static struct strata_site_range add_variable(const void *address)
{
    pthread_mutex_unlock(&lock);
    struct strata_variable variable;
    bool is_named = strata_variable_holding(address, &variable);
    struct strata_stack place = {{strata_place_of_data((const void *)variable.start)}};
    pthread_mutex_lock(&lock);
    struct strata_site_range range = {
        {(char *)variable.start, variable.size},
        is_named ? enter_site(GLOBAL_DATA, STRATA_SITE_VARIABLE, place) : rest_of[GLOBAL_DATA]};
    if (range.extent.size != 0 && !strata_extent_tree_find(&blocks, range.extent))
        add_block(range, strata_book->sites[range.site].blocks == 0);
    return range;
}

/* A range of no size is not worth remembering. */
static struct strata_site_range search(const void *address)
{
    const struct strata_site_range *found = find(&blocks, address);
    if (found) return *found;
    found = find(&spaces, address);
    if (!found) return add_variable(address);
    /* Only an owner has blocks, which the range of the whole space would hide. */
    const struct shmem_space *space = strata_space_holding(address);
    return space && !space->team ? *found : (struct strata_site_range){.site = found->site};
}

size_t strata_site_of(const void *address, struct strata_site_cache *cache)
{
    /* A program that uses an address after another thread has reallocated it has synchronised with
     * that thread, and so sees the new generation. */
    uint64_t now = __atomic_load_n(&generation, __ATOMIC_RELAXED);
    if (strata_unlikely(cache->generation != now))
        *cache = (struct strata_site_cache){.generation = now};
    for (size_t i = 0; i < STRATA_COUNT(cache->ranges); i++)
        if (strata_extent_offset(&cache->ranges[i].extent, address) < cache->ranges[i].extent.size)
            return cache->ranges[i].site;
    pthread_mutex_lock(&lock);
    struct strata_site_range range = search(address);
    pthread_mutex_unlock(&lock);
    if (range.extent.size != 0) cache->ranges[cache->next++ % STRATA_COUNT(cache->ranges)] = range;
    return range.site;
}
