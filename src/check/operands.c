/* Holds each operand to the block or variable in which it starts. Allocation is symmetric, so the
 * caller's own ledger answers for the target, however far ahead or behind that PE is. */
#include "check/checks.h"

#include "base/system.h"
#include "core/extent_tree.h"

#include <sys/mman.h>

struct operand {
    const char *role;
    const void *first;
    struct strata_extent span; /* differs from `first` only with a negative stride */
    int pe;                    /* as the program numbers it, or OWN */
};
enum { OWN = -1 };

static struct strata_phrase subject(const struct operand *operand)
{
    return operand->pe == OWN ? strata_phrase("the %s", operand->role)
                              : strata_phrase("the %s on PE %d", operand->role, operand->pe);
}

static bool holds(struct strata_extent whole, struct strata_extent part)
{
    size_t offset = strata_extent_offset(&whole, part.base);
    return offset < whole.size && part.size <= whole.size - offset;
}

static _Noreturn void overruns(const struct strata_call *call, const struct operand *operand,
                               struct strata_extent whole, const char *name)
{
    ptrdiff_t offset = (ptrdiff_t)strata_extent_offset(&whole, operand->span.base);
    size_t end = strata_sum(operand->span.size, offset < 0 ? 0 : (size_t)offset);
    struct strata_phrase reach =
        end > PTRDIFF_MAX
            ? strata_phrase("more bytes than memory has, from byte %zu",
                            strata_extent_offset(&whole, operand->first))
            : strata_phrase("bytes %td to %td", offset, offset + (ptrdiff_t)operand->span.size - 1);
    strata_fatal(call->origin.routine, "%s is %s of %s; check the address%s and the count",
                 subject(operand).text, reach.text, name,
                 call->strides && call->kind != STRATA_CALL_ALLTOALL ? ", the stride" : "");
}

struct neighbour {
    const void *address;
    const struct strata_extent *region;
    struct strata_entry block;
    size_t distance;
};

/* A tie goes to the block before, since most mistakes run forwards. */
static void consider(const struct strata_entry *block, void *state)
{
    struct neighbour *nearest = state;
    if (block->freed || !holds(*nearest->region, block->extent)) return;
    size_t offset = strata_extent_offset(&block->extent, nearest->address);
    size_t distance = strata_min(offset - block->extent.size, -offset);
    if (distance >= nearest->distance) return;
    nearest->block = *block;
    nearest->distance = distance;
}

static _Noreturn void strays(const struct strata_call *call, const struct operand *operand,
                             const struct strata_region *region)
{
    struct neighbour nearest = {operand->first, &region->extent, .distance = SIZE_MAX};
    strata_ledger_walk(consider, &nearest);
    if (nearest.distance != SIZE_MAX)
        overruns(call, operand, nearest.block.extent, STRATA_BLOCK(&nearest.block));
    struct strata_origin grave;
    bool is_buried = strata_check_grave_at(operand->first, &grave);
    strata_fatal(call->origin.routine,
                 "%s is %s, where nothing is allocated%s%s; use memory from an allocation routine",
                 subject(operand).text, STRATA_ADDRESS(operand->first),
                 is_buried ? ", and was in a space that was destroyed by " : "",
                 is_buried ? STRATA_CALLED(grave) : "");
}

static bool is_mapped(const void *address)
{
    void *page = (void *)strata_align_down((uintptr_t)address, strata_system_page_size());
    return mincore(page, 1, &(unsigned char){0}) == 0;
}

/* A destroyed space's addresses may since have been given to private memory. */
static void check_unsymmetric(const struct strata_call *call, const struct operand *operand)
{
    struct strata_origin grave;
    if (strata_check_grave_at(operand->first, &grave) && !is_mapped(operand->first))
        strata_fatal(
            call->origin.routine,
            "%s is in a space that was destroyed by %s; destroy the space after its last use",
            subject(operand).text, STRATA_CALLED(grave));
}

static void check(const struct strata_call *call, const struct operand *operand)
{
    if (operand->span.size == 0) return;
    const struct strata_region *region = strata_region_of(strata_lookup(operand->first));
    if (!region) {
        check_unsymmetric(call, operand);
        return;
    }
    if (!region->space) {
        const struct strata_global *global = strata_check_global_at(operand->first);
        if (global && !holds(global->extent, operand->span))
            overruns(
                call, operand, global->extent,
                strata_phrase("the %zu-byte variable %s", global->extent.size, global->name).text);
        return;
    }
    /* An attached PE takes no part in allocation. */
    if (!region->space->team) return;
    struct strata_entry block;
    if (!strata_ledger_find(operand->first, &block)) strays(call, operand, region);
    if (block.freed)
        strata_fatal(call->origin.routine,
                     "%s is in %s, which was freed by %s; free the block after its last use",
                     subject(operand).text, STRATA_BLOCK(&block),
                     STRATA_CALLED(block.freed->origin));
    if (!holds(block.extent, operand->span))
        overruns(call, operand, block.extent, STRATA_BLOCK(&block));
}

static struct operand plain(const char *role, const void *address, size_t size, int pe)
{
    return (struct operand){role, address, {(char *)address, address ? size : 0}, pe};
}

static void check_words(const struct strata_call *call, struct operand operand, size_t width)
{
    check(call, &operand);
    if (operand.span.size != 0 && ((uintptr_t)operand.first & (width - 1)) != 0)
        strata_fatal(
            call->origin.routine,
            "%s is %s, whose address is not a multiple of %zu; align the variable to its size",
            subject(&operand).text, STRATA_ADDRESS(operand.first), width);
}

void strata_check_transfer(const struct strata_call *call)
{
    bool writes = call->kind == STRATA_CALL_PUT || call->kind == STRATA_CALL_UPDATE;
    if (call->kind == STRATA_CALL_UPDATE || call->kind == STRATA_CALL_FETCH) {
        check_words(call, plain("target", writes ? call->dest : call->source, call->size, call->pe),
                    call->size);
        const struct operand result =
            plain("result", writes ? call->source : call->dest, call->size, OWN);
        check(call, &result);
        return;
    }
    struct operand dest = plain("destination", call->dest, call->size, writes ? call->pe : OWN);
    struct operand source = plain("source", call->source, call->size, writes ? OWN : call->pe);
    if (call->strides) {
        dest.span = strata_strides_span(call->strides, call->dest, call->strides->dest);
        source.span = strata_strides_span(call->strides, call->source, call->strides->source);
    }
    check(call, writes ? &dest : &source);
    check(call, writes ? &source : &dest);
    if (!call->signal) return;
    const struct operand signal = plain("signal", call->signal, sizeof(uint64_t), call->pe);
    check_words(call, signal, sizeof(uint64_t));
    if (strata_extents_overlap(dest.span, signal.span))
        strata_fatal(call->origin.routine,
                     "the signal is %s, inside the destination; keep the two apart",
                     STRATA_ADDRESS(call->signal));
}

void strata_check_variables(const struct strata_call *call)
{
    if (call->kind == STRATA_CALL_WAIT || call->kind == STRATA_CALL_TEST)
        check_words(call,
                    plain(call->size > call->width ? "set of variables" : "variable", call->source,
                          call->size, OWN),
                    call->width);
    else if (call->set)
        check_words(call, plain("array pSync", call->set->sync, sizeof(long), OWN), sizeof(long));
    else
        check_words(call, plain("lock", call->dest, sizeof(long), OWN), sizeof(long));
}

void strata_check_buffers(const struct strata_call *call, const struct shmem_team *team,
                          size_t dest_size)
{
    struct operand dest = plain("destination", call->dest, dest_size, OWN);
    struct operand source = plain("source", call->source, call->size, OWN);
    if (call->strides) {
        struct strata_strides all = *call->strides;
        all.block_count = strata_product(all.block_count, (size_t)team->group.size);
        if (all.dest < 1 || all.source < 1) return;
        dest.span = strata_strides_span(&all, call->dest, all.dest);
        source.span = strata_strides_span(&all, call->source, all.source);
    }
    check(call, &dest);
    check(call, &source);
    bool combines = call->kind == STRATA_CALL_REDUCE || call->kind == STRATA_CALL_SCAN;
    if (combines && call->dest != call->source && strata_extents_overlap(dest.span, source.span))
        strata_fatal(call->origin.routine,
                     "the destination, %s, overlaps part of the source, %s; pass the same array as "
                     "both, or separate ones",
                     STRATA_ADDRESS(call->dest), STRATA_ADDRESS(call->source));
}

void strata_check_release(const struct strata_call *call)
{
    struct strata_entry block;
    if (!call->source) return;
    if (!strata_ledger_find(call->source, &block)) {
        const struct operand gone = plain("block", call->source, 1, OWN);
        if (!strata_lookup(call->source)) check_unsymmetric(call, &gone);
        return;
    }
    if (block.freed)
        strata_fatal(call->origin.routine, "%s was already freed by %s; free each allocation once",
                     STRATA_BLOCK(&block), STRATA_CALLED(block.freed->origin));
    if (block.extent.base != call->source)
        strata_fatal(call->origin.routine, "the address is %s; pass the pointer that was returned",
                     STRATA_ADDRESS(call->source));
    strata_check_locks_forget(block.extent);
}
