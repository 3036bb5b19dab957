/* Recursive doubling with larger radices: at each level a member sends to all of a small set, and
 * combines what they send. Members beyond the radices' product hand their elements to a partner,
 * and get the result back. A message takes a card far less time than a hop, so few levels win. */
#include "transports/fpga/group_plan.h"

#include <limits.h>
#include <stdbool.h>

/* A hop takes about as long as sending and combining this many messages. */
enum { HOP_COST = 10 };

struct shape {
    int levels;
    int radices[STRATA_NIC_GROUP_BOXES];
    int core;  /* their product */
    int boxes; /* that the levels take */
    int cost;
};

/* Tries `shape`, and every one that adds levels of no larger radix. There are under a thousand. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void search(int members, struct shape shape, struct shape *best)
{
    bool folds = shape.core < members;
    shape.cost = shape.boxes + HOP_COST * (shape.levels + 2 * folds);
    if (members <= 2 * shape.core && shape.boxes + folds <= STRATA_NIC_GROUP_BOXES &&
        shape.cost < best->cost)
        *best = shape;

    int largest = shape.levels ? shape.radices[shape.levels - 1] : members;
    for (int radix = 2; radix <= largest && shape.core * radix <= members &&
                        shape.boxes + radix - 1 <= STRATA_NIC_GROUP_BOXES;
         radix++) {
        struct shape deeper = shape;
        deeper.radices[deeper.levels++] = radix;
        deeper.core *= radix;
        deeper.boxes += radix - 1;
        search(members, deeper, best);
    }
}

static void add(struct strata_fpga_plan *plan, int action, int box, int member)
{
    plan->steps[plan->count++] =
        (struct strata_fpga_planned_step){(uint8_t)action, (uint8_t)box, member};
}

/* Each member starts with the next one up, so that no card hears from all the others at once. */
static void add_level(struct strata_fpga_plan *plan, int own, int stride, int radix, int first_box)
{
    int digit = own / stride % radix, first = own - digit * stride;
    for (int i = 1; i < radix; i++)
        add(plan, STRATA_NIC_STEP_SEND, first_box + i - 1, first + (digit + i) % radix * stride);
    for (int i = 1; i < radix; i++)
        add(plan, STRATA_NIC_STEP_COMBINE, first_box + i - 1,
            first + (digit + radix - i) % radix * stride);
}

struct strata_fpga_plan strata_fpga_plan_group(int members, int own)
{
    struct strata_fpga_plan plan = {0};
    struct shape shape = {.cost = INT_MAX};
    search(members, (struct shape){.core = 1}, &shape);
    int fold_box = shape.boxes;
    if (own >= shape.core) {
        add(&plan, STRATA_NIC_STEP_SEND, fold_box, own - shape.core);
        add(&plan, STRATA_NIC_STEP_TAKE, fold_box, own - shape.core);
        return plan;
    }
    bool has_extra = own + shape.core < members;
    if (has_extra) add(&plan, STRATA_NIC_STEP_COMBINE, fold_box, own + shape.core);
    for (int level = 0, stride = 1, box = 0; level < shape.levels; level++) {
        add_level(&plan, own, stride, shape.radices[level], box);
        stride *= shape.radices[level];
        box += shape.radices[level] - 1;
    }
    if (has_extra) add(&plan, STRATA_NIC_STEP_SEND, fold_box, own + shape.core);
    return plan;
}
