/* The PE that writes the report finds each object among those that it has loaded itself. */
#include "profile/places.h"

#include "base/path.h"
#include "transports/shm/image.h"

#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

enum { ADDRESS_BITS = 40, LIBRARY_FRAMES = 16 };
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)

/* The executable's path has each process's own ID in it, but the same last part. */
static uint64_t mark_of(const char *path)
{
    const char *name = strata_base_name(path);
    return (strata_hash(STRATA_HASH_SEED, name, strlen(name)) | 1) << ADDRESS_BITS;
}

static strata_code_place place_of(struct strata_code code)
{
    return code.object && code.address <= ADDRESS_MASK ? mark_of(code.object) | code.address : 0;
}

strata_code_place strata_place_of_call(const void *return_address)
{
    return place_of(strata_code_of(return_address));
}

strata_code_place strata_place_of_data(const void *address)
{
    return place_of(strata_code_at(address));
}

struct strata_stack strata_stack_from(const void *caller)
{
    void *returns[LIBRARY_FRAMES + STRATA_STACK_DEPTH];
    int count = backtrace(returns, STRATA_COUNT(returns)), first = 0;
    while (first < count && returns[first] != caller)
        first++;
    struct strata_stack stack = {{strata_place_of_call(caller)}};
    for (int i = 1; i < STRATA_STACK_DEPTH && first + i < count; i++) {
        struct strata_code code = strata_code_of(returns[first + i]);
        /* What calls main, or starts a thread, is of no interest. */
        if (!code.object ||
            strncmp(strata_base_name(code.object), "libc.so", strlen("libc.so")) == 0)
            break;
        stack.frames[i] = place_of(code);
    }
    return stack;
}

bool strata_variable_holding(const void *address, struct strata_variable *found)
{
    const struct strata_extent *image = &strata_image()->whole;
    struct strata_code code = strata_code_at(address);
    *found = (struct strata_variable){0};
    if (!code.object || strata_extent_offset(image, address) >= image->size) return false;
    bool is_named = strata_variable_at(code.object, code.address, found);
    /* A stretch with no name may be endless. */
    uintptr_t bias = (uintptr_t)address - code.address, first = (uintptr_t)image->base - bias;
    uintptr_t end = strata_min(found->start + found->size, first + image->size);
    found->start = strata_max(found->start, first);
    found->size = end - found->start;
    found->start += bias;
    return is_named;
}

struct search {
    uint64_t mark;
    const char *object;
};

static int match_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    const char *path = info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe";
    if (mark_of(path) == search->mark) search->object = path;
    return search->object != NULL;
}

/* It has no object if only other PEs have loaded that. */
static struct strata_code code_of_place(strata_code_place place)
{
    struct search search = {place & ~ADDRESS_MASK, NULL};
    dl_iterate_phdr(match_object, &search);
    /* A helper process that reads the file has another /proc/self. */
    if (search.mark == mark_of("exe"))
        search.object = strata_code_at(strata_image()->whole.base).object;
    return (struct strata_code){search.object, place & ADDRESS_MASK};
}

struct strata_source strata_name_call(strata_code_place place)
{
    return place != 0 ? strata_source_in(code_of_place(place)) : (struct strata_source){""};
}

struct strata_variable strata_name_variable(strata_code_place place)
{
    struct strata_code code = code_of_place(place);
    struct strata_variable variable = {0};
    if (!code.object || !strata_variable_at(code.object, code.address, &variable))
        snprintf(variable.name, sizeof variable.name, "0x%lx", (unsigned long)code.address);
    return variable;
}

struct strata_stack_names strata_name_stack(const struct strata_stack *stack)
{
    struct strata_stack_names names = {0};
    size_t count = 0;
    for (int i = 0; count < STRATA_STACK_DEPTH && stack->frames[i] != 0; i++) {
        struct strata_code code = code_of_place(stack->frames[i]);
        names.frames[count++] = strata_source_in(code);
        count += strata_source_inliners(code, names.frames + count, STRATA_STACK_DEPTH - count);
    }
    return names;
}
