/* Defines one spelling: an adaptor for each routine, and the lists of them. The including file
 * says what SPELLING is called, how it forms a PLAIN_NAME and a CONTEXT_NAME, and whether it keeps
 * the routines inside IF_TYPED, which have no generic form, or IF_GENERIC, which have no other. */
#include "routines.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names. */

/* Calls X(type, name) for each row of a type table, but only after the table has been expanded:
 * the generic forms use the tables too, and a macro does not expand inside itself. */
#define FOR_TYPES(table, X) RESCAN(table(LATER, X))
#define LATER(T, N, X) X NOTHING()(T, N)
#define RESCAN(...) __VA_ARGS__
#define NOTHING()

#define CALL(N, suffix, ...) PLAIN_NAME(N, suffix)(__VA_ARGS__)
#define CALL_ON_CONTEXT(N, suffix, ...) \
    (c->has_context ? CONTEXT_NAME(N, suffix)(c->ctx, __VA_ARGS__) : CALL(N, suffix, __VA_ARGS__))
#define DEST(T) ((T *)c->dest)
#define SOURCE(T) ((const T *)c->source)

/* Each list is made of ROUTINE(name without "shmem", type's name, operation, traits, statement). */
#include "atomics.h"
#include "collectives.h"
#include "transfers.h"
#include "waits.h"

#define ROUTINE(name, N, operation, traits, statement) \
    static void invoke##name(struct call *c) { statement; }
TRANSFERS SIGNALS ATOMICS WAITS_AND_TESTS COLLECTIVES
#undef ROUTINE

#define ROUTINE(name, N, operation, traits, statement) \
    {"shmem" #name, &type##N, operation, traits, invoke##name},
#define END_OF_LIST {NULL, NULL, PUT, 0, NULL}
static const struct routine transfers[] = {TRANSFERS END_OF_LIST};
static const struct routine signals[] = {SIGNALS END_OF_LIST};
static const struct routine atomics[] = {ATOMICS END_OF_LIST};
static const struct routine waits[] = {WAITS_AND_TESTS END_OF_LIST};
static const struct routine collectives[] = {COLLECTIVES END_OF_LIST};

const struct spelling SPELLING = {transfers, signals, atomics, waits, collectives};

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
