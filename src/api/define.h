/* How an entry point is defined. Its body belongs to the pshmem_ name, of which the shmem_ name is
 * a weak alias. The library never calls an entry point, so a profiler sees only the program's
 * calls. */
#ifndef STRATA_API_DEFINE_H
#define STRATA_API_DEFINE_H

/* The generic forms are macros with the names of routines that are defined here. */
#define STRATA_SHMEM_GENERIC_H

#include "core/call.h"

#include <shmemx.h>

#define STRATA_EXPORT __attribute__((visibility("default")))

/* In the body, ROUTINE is the shmem_ name. */
#define API(result, name, parameters)                                             \
    STRATA_EXPORT result name parameters __attribute__((weak, alias("p" #name))); \
    STRATA_EXPORT __attribute__((aligned(64))) result p##name parameters
#define ROUTINE (&__func__[1])

/* Notes the call and shows it to the tools; see core/call.h. */
#define WATCH(...)        \
    STRATA_NOTE(ROUTINE); \
    STRATA_WATCH(__VA_ARGS__)

/* For a family of routines: the work and its STRATA_WATCH are compiled once, in a SHARED function,
 * which the entry point calls through NOTED. */
#define SHARED static __attribute__((noinline))
#define NOTED(call) (STRATA_NOTE(ROUTINE), call)

#define SPREAD(...) __VA_ARGS__

/* Defines shmem<suffix> and shmem_ctx<suffix> with one body, in which `ctx` is the context. */
#define CTX_API(result, suffix, parameters, ...)                         \
    API(result, shmem##suffix, parameters)                               \
    {                                                                    \
        shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;                             \
        __VA_ARGS__                                                      \
    }                                                                    \
    API(result, shmem_ctx##suffix, (shmem_ctx_t ctx, SPREAD parameters)) \
    {                                                                    \
        __VA_ARGS__                                                      \
    }

#endif
