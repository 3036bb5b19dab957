/* Lists, for each collective, the arguments that the specification requires to be the same. */
#include "check/signature.h"

#include "core/space.h"
#include "spaces/config.h"

#include <string.h>

static void add(struct strata_signature *signature, struct strata_term term)
{
    signature->terms[signature->count++] = term;
}

static void add_size(struct strata_signature *signature, const char *name, size_t size)
{
    add(signature, (struct strata_term){name, size, STRATA_TERM_SIZE, NULL});
}

static void add_number(struct strata_signature *signature, const char *name, long number)
{
    add(signature, (struct strata_term){name, (uint64_t)number, STRATA_TERM_NUMBER, NULL});
}

static void add_text(struct strata_signature *signature, const char *name, const char *text)
{
    add(signature, (struct strata_term){name, strata_hash(STRATA_HASH_SEED, text, strlen(text)),
                                        STRATA_TERM_TEXT, text});
}

/* PEs map a region at different addresses. What is in none is left to the routine to refuse. */
static void add_address(struct strata_signature *signature, const char *name, const void *address,
                        bool is_used)
{
    const struct strata_region *region = is_used ? strata_region_of(strata_lookup(address)) : NULL;
    uint64_t value = region ? region->id * UINT64_C(0x9e3779b97f4a7c15) +
                                  strata_extent_offset(&region->extent, address)
                            : 0;
    add(signature, (struct strata_term){region ? name : NULL, value, STRATA_TERM_ADDRESS, address});
}

static void add_space(struct strata_signature *signature, const struct strata_call *call)
{
    const struct shmem_space *space = strata_space_of(call->origin.routine, call->space);
    add(signature, (struct strata_term){"the space", space->region->id, STRATA_TERM_SPACE, space});
}

/* Where a routine has several spellings, its kind stands for them all. */
static uint64_t routine_of(const struct strata_call *call)
{
    const char *routine = call->origin.routine;
    switch (call->kind) {
    case STRATA_CALL_ALLOCATE:
        return strstr(routine, "calloc") ? STRATA_CALL_KINDS : call->kind;
    case STRATA_CALL_SYNC:
    case STRATA_CALL_SPACE_CREATE:
    case STRATA_CALL_RESIZE:
    case STRATA_CALL_FREE:
        return call->kind;
    default:
        return strata_hash(STRATA_HASH_SEED, routine, strlen(routine));
    }
}

static void add_movement(struct strata_signature *signature, const struct strata_call *call)
{
    bool is_uneven = call->kind == STRATA_CALL_COLLECT;
    if (!is_uneven)
        add_size(signature, call->kind == STRATA_CALL_REDUCE ? "nreduce" : "nelems",
                 call->size / call->width);
    if (call->kind == STRATA_CALL_BROADCAST) add_number(signature, "the root", call->pe);
    if (call->strides) {
        add_number(signature, "the destination's stride", call->strides->dest);
        add_number(signature, "the source's stride", call->strides->source);
    }
    add_address(signature, "the destination", call->dest, is_uneven || call->size != 0);
    add_address(signature, "the source", call->source, call->size != 0);
}

/* Members may choose different kinds of a node's own memory, and different pages and policies. */
static void add_configuration(struct strata_signature *signature, const shmem_space_config_t *given)
{
    shmem_space_config_t config;
    if (!strata_config_resolve(given, &config, &(struct strata_reason){{0}})) return;
    bool is_shared_kind =
        config.kind == SHMEM_SPACE_KIND_FAM || config.kind == SHMEM_SPACE_KIND_NIC;
    add_size(signature, "the size", given->size);
    add_size(signature, "the set of flags", config.flags);
    add_text(signature, "the kind",
             is_shared_kind ? strata_kind_name(config.kind) : "a node's own memory");
    add_text(signature, "the name", config.name ? config.name : "no name");
}

static void add_allocation(struct strata_signature *signature, const struct strata_call *call)
{
    add_space(signature, call);
    if (call->kind != STRATA_CALL_ALLOCATE)
        add(signature, (struct strata_term){
                           "the block",
                           call->source ? strata_extent_offset(
                                              strata_lookup_candidate(call->source), call->source)
                                        : SIZE_MAX,
                           STRATA_TERM_ADDRESS, call->source});
    if (call->kind != STRATA_CALL_FREE) add_size(signature, "the size", call->size);
    if (call->kind != STRATA_CALL_ALLOCATE) return;
    add_size(signature, "the alignment", (size_t)call->arguments[0]);
    add_number(signature, "the set of hints", call->arguments[1]);
}

void strata_signature_of(const struct strata_call *call, struct strata_signature *signature)
{
    signature->count = 0;
    add_size(signature, "the routine", routine_of(call));
    if (call->kind >= STRATA_CALL_BROADCAST && call->kind <= STRATA_CALL_SCAN) {
        add_movement(signature, call);
    } else if (call->kind >= STRATA_CALL_ALLOCATE && call->kind <= STRATA_CALL_FREE) {
        add_allocation(signature, call);
    } else if (call->kind == STRATA_CALL_SPLIT_STRIDED) {
        add_number(signature, "the start", call->arguments[0]);
        add_number(signature, "the stride", call->arguments[1]);
        add_number(signature, "the size", call->arguments[2]);
    } else if (call->kind == STRATA_CALL_SPLIT_2D) {
        add_number(signature, "xrange", call->arguments[0]);
    } else if (call->kind == STRATA_CALL_SPACE_CREATE) {
        add_configuration(signature, call->config);
    } else if (call->kind == STRATA_CALL_SPACE_DESTROY || call->kind == STRATA_CALL_SPACE_PERSIST) {
        add_space(signature, call);
        add_address(signature, "the root", call->source, true);
    }
}

struct strata_phrase strata_phrase_term(const struct strata_term *term)
{
    const struct shmem_space *space = term->subject;
    switch (term->form) {
    case STRATA_TERM_SIZE:
        return strata_phrase("%zu", (size_t)term->value);
    case STRATA_TERM_NUMBER:
        return strata_phrase("%ld", (long)term->value);
    case STRATA_TERM_ADDRESS:
        return strata_phrase_address(term->subject);
    case STRATA_TERM_SPACE:
        return space == strata_default_space
                   ? strata_phrase("the default heap")
                   : strata_phrase("a space of %s", STRATA_SIZE(space->config.size));
    default:
        return strata_phrase("%s", (const char *)term->subject);
    }
}
