/* Puts calls, memory and sets of PEs into words. */
#include "check/words.h"

#include "check/checks.h"
#include "hangs/pe_set.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

enum { LONGEST_SET = 80 };

struct strata_phrase strata_phrase(const char *format, ...)
{
    struct strata_phrase phrase = {{0}};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

struct strata_phrase strata_phrase_origin(struct strata_origin origin)
{
    return strata_phrase("%s (%s)", origin.routine, STRATA_SOURCE(origin.caller));
}

struct strata_phrase strata_phrase_block(const struct strata_entry *block)
{
    return strata_phrase("the %zu-byte block from %s", block->extent.size,
                         STRATA_CALLED(block->allocated->origin));
}

static struct strata_phrase within(size_t offset, const char *whole)
{
    return offset ? strata_phrase("byte %zu of %s", offset, whole) : strata_phrase("%s", whole);
}

struct strata_phrase strata_phrase_address(const void *address)
{
    struct strata_entry block;
    if (!address) return strata_phrase("NULL");
    if (strata_ledger_find(address, &block))
        return within(strata_extent_offset(&block.extent, address), STRATA_BLOCK(&block));
    const struct strata_region *region = strata_region_of(strata_lookup(address));
    if (!region) return strata_phrase("address %p", address);
    const struct strata_global *global = region->space ? NULL : strata_check_global_at(address);
    if (global)
        return within(strata_extent_offset(&global->extent, address),
                      strata_phrase("variable %s", global->name).text);
    return strata_phrase("byte %zu of %s", strata_extent_offset(&region->extent, address),
                         !region->space                          ? "the global data"
                         : region->space == strata_default_space ? "the default heap"
                                                                 : "its space");
}

struct strata_phrase strata_phrase_set(const bool *set)
{
    int count = strata_pe_set_size(set, strata_job.pe_count);
    char list[LONGEST_SET + 2] = "";
    FILE *out = fmemopen(list, sizeof list - 1, "w");
    if (out) {
        strata_pe_set_print(out, set, strata_job.pe_count);
        fclose(out);
    }
    char *cut = strlen(list) >= LONGEST_SET ? strrchr(list, ',') : NULL;
    if (cut) return strata_phrase("%d PEs (%.*s and more)", count, (int)(cut - list), list);
    return strata_phrase("PE%s %s", count == 1 ? "" : "s", list);
}

struct strata_phrase strata_phrase_group(const struct strata_group *group)
{
    bool *set = strata_allocate((size_t)strata_job.pe_count, sizeof *set);
    for (int rank = 0; rank < group->size; rank++)
        set[strata_group_pe(group, rank)] = true;
    struct strata_phrase phrase = strata_phrase_set(set);
    free(set);
    return phrase;
}

static const char *program_path(void)
{
    return strata_code_at((const void *)getauxval(AT_ENTRY)).object;
}

void strata_origin_share(struct strata_origin origin, struct strata_shared_origin *shared)
{
    struct strata_code code = strata_code_of(origin.caller);
    snprintf(shared->routine, sizeof shared->routine, "%s", origin.routine);
    snprintf(shared->object, sizeof shared->object, "%s",
             !code.object                    ? "?"
             : code.object == program_path() ? ""
                                             : code.object);
    shared->address = code.address;
}

struct strata_phrase strata_phrase_shared(const struct strata_shared_origin *shared)
{
    const struct strata_code code = {shared->object[0] ? shared->object : program_path(),
                                     shared->address};
    return strata_phrase("%s (%s)", shared->routine, strata_source_in(code).text);
}
