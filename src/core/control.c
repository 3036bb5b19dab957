/* Lays out and maps the control region. */
#include "core/control.h"

#include "base/system.h"
#include "core/errands.h"
#include "core/nodes.h"
#include "hangs/board.h"
#include "transports/shm/arena.h"
#include "transports/shm/slices.h"

#include <stdlib.h>

_Static_assert(1 << (STRATA_TREE_RADIX_BITS * STRATA_TREE_LEVELS) >= STRATA_MAX_NODE_PES,
               "the tree must hold a node");

struct strata_mailboxes strata_mailboxes;
struct strata_region *strata_control;
static size_t block_size;
static struct strata_posts *posts;
static size_t board_offset;

static int doublings(int count)
{
    int steps = 0;
    while (1LL << steps < count)
        steps++;
    return steps;
}

static size_t lay_out(void)
{
    int leader_boxes = strata_job.node_count > 1 ? 2 + doublings(strata_job.node_count) : 0;
    struct strata_mailboxes *boxes = &strata_mailboxes;
    boxes->scan = 0;
    boxes->broadcast = doublings(strata_job.pe_count);
    boxes->leaders[0] = boxes->broadcast + 1;
    boxes->leaders[1] = boxes->leaders[0] + leader_boxes;
    boxes->count = boxes->leaders[1] + leader_boxes;
    block_size =
        sizeof(struct strata_team_block) + (size_t)boxes->count * sizeof(struct strata_cell);
    size_t errands = strata_job.node_count > 1 ? strata_errands_bytes() : 0;
    board_offset = strata_align_up(strata_control_block_place(STRATA_BLOCKS).offset + errands,
                                   strata_system_page_size());
    return board_offset + STRATA_BOARD_BYTES;
}

static bool open_arena(size_t fixed_size, struct strata_reason *why)
{
    int leader = strata_group_pe(&strata_job.neighbours, 0);
    if (strata_job.pe == leader) {
        struct strata_arena_card card;
        if (!strata_arena_create(fixed_size, &card, why)) return false;
        strata_launcher_publish("arena", &card, sizeof card);
    }
    strata_launcher_exchange();
    if (strata_job.pe == leader) return true;
    struct strata_arena_card *card = strata_launcher_fetch(leader, "arena", NULL);
    bool joined = strata_arena_join(card, why);
    free(card);
    return joined;
}

void strata_control_open(void)
{
    const struct strata_group *node = &strata_job.neighbours;
    size_t size = lay_out();
    struct strata_reason why;
    strata_control = strata_nodes_new_region(size);
    /* One slice more than there are PEs holds the rows of posts. */
    int count = node->size + 1;
    if (!open_arena(size * (size_t)count, &why)) strata_fatal("shmem_init", "%s", why.text);
    char *slices = strata_shm_map_all(strata_control, size, count, STRATA_ARENA_FIXED_OFFSET, &why);
    if (!slices) strata_fatal("shmem_init", "%s", why.text);
    for (int rank = 0; rank < node->size; rank++)
        strata_control->slices[strata_group_pe(node, rank) - strata_control->first_pe] =
            slices + (size_t)rank * size;
    posts = (struct strata_posts *)(slices + (size_t)node->size * size);
    strata_control->extent.base = strata_region_slice(strata_control, strata_job.pe);
    strata_messages.first_error = &strata_control_header(strata_control->first_pe)->first_error;
}

/* The pages are left alone: a slower PE may still be reading the last barrier's counter. */
void strata_control_close(void)
{
    strata_messages.first_error = NULL;
    strata_region_destroy(strata_control);
    strata_control = NULL;
    strata_arena_leave();
}

struct strata_place strata_control_block_place(int block)
{
    return (struct strata_place){strata_control,
                                 sizeof(struct strata_control_header) + (size_t)block * block_size};
}

struct strata_posts *strata_control_posts(int block)
{
    return posts + (size_t)block * (size_t)strata_job.neighbours.size;
}

struct strata_control_header *strata_control_header(int pe)
{
    return (struct strata_control_header *)strata_region_slice(strata_control, pe);
}

struct strata_board *strata_control_board(int pe)
{
    return (struct strata_board *)(strata_region_slice(strata_control, pe) + board_offset);
}

struct strata_team_block *strata_control_block(int pe, int block)
{
    return (struct strata_team_block *)(strata_region_slice(strata_control, pe) +
                                        strata_control_block_place(block).offset);
}
