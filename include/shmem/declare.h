/* How routines and handles are declared. Names that start with STRATA_ are not for programs. */
#ifndef STRATA_SHMEM_DECLARE_H
#define STRATA_SHMEM_DECLARE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define STRATA_LINKAGE extern "C"
#define STRATA_HANDLE(type, number) (reinterpret_cast<type>(number))
#define STRATA_NO_HANDLE(type) (type())
#else
#define STRATA_LINKAGE extern
#define STRATA_HANDLE(type, number) ((type)(number))
#define STRATA_NO_HANDLE(type) ((type)0)
#endif

/* An on-node put is about as long as the jump through the PLT that this avoids. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && !defined(__NVCOMPILER)
#define STRATA_DIRECT __attribute__((__noplt__))
#else
#define STRATA_DIRECT
#endif

#ifdef __GNUC__
#define STRATA_NORETURN __attribute__((__noreturn__))
#define STRATA_EXTENSION __extension__
#else
#define STRATA_NORETURN
#define STRATA_EXTENSION
#endif

#if defined(SHMEM_DEPRECATION_WARNINGS) && defined(__GNUC__)
#define STRATA_DEPRECATED __attribute__((__deprecated__))
#else
#define STRATA_DEPRECATED
#endif

/* Declares a routine and its profiling twin. */
#define STRATA_ROUTINE(result, name, parameters)         \
    STRATA_LINKAGE result name parameters STRATA_DIRECT; \
    STRATA_LINKAGE result p##name parameters STRATA_DIRECT;

/* Declares shmem<suffix>, and shmem_ctx<suffix> with a context in front. */
#define STRATA_CTX_ROUTINE(result, suffix, ...)          \
    STRATA_ROUTINE(result, shmem##suffix, (__VA_ARGS__)) \
    STRATA_ROUTINE(result, shmem_ctx##suffix, (shmem_ctx_t ctx, __VA_ARGS__))

/* Predefined handles are small numbers, so they serve in static initialisers and the library
 * exports no data. */
typedef struct shmem_ctx *shmem_ctx_t;
typedef struct shmem_space *shmem_space_t;
typedef struct shmem_team *shmem_team_t;

#endif
