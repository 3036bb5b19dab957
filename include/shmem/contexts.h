/* Contexts, their sessions, and the ordering and completion of their operations. */
#ifndef STRATA_SHMEM_CONTEXTS_H
#define STRATA_SHMEM_CONTEXTS_H

#include "declare.h"

#define SHMEM_CTX_INVALID STRATA_NO_HANDLE(shmem_ctx_t)
#define SHMEM_CTX_DEFAULT STRATA_HANDLE(shmem_ctx_t, 1)

#define SHMEM_CTX_SERIALIZED (1L << 0)
#define SHMEM_CTX_PRIVATE (1L << 1)
#define SHMEM_CTX_NOSTORE (1L << 2)

#define SHMEM_CTX_SESSION_BATCH (1L << 0)
#define SHMEM_CTX_SESSION_TOTAL_OPS (1L << 0)

typedef struct {
    size_t total_ops;
} shmem_ctx_session_config_t;

STRATA_ROUTINE(int, shmem_ctx_create, (long options, shmem_ctx_t *ctx))
STRATA_ROUTINE(int, shmem_team_create_ctx, (shmem_team_t team, long options, shmem_ctx_t *ctx))
STRATA_ROUTINE(void, shmem_ctx_destroy, (shmem_ctx_t ctx))
STRATA_ROUTINE(int, shmem_ctx_get_team, (shmem_ctx_t ctx, shmem_team_t *team))
STRATA_ROUTINE(void, shmem_ctx_session_start,
               (shmem_ctx_t ctx, long options, const shmem_ctx_session_config_t *config,
                long config_mask))
STRATA_ROUTINE(void, shmem_ctx_session_stop, (shmem_ctx_t ctx))

STRATA_ROUTINE(void, shmem_fence, (void))
STRATA_ROUTINE(void, shmem_ctx_fence, (shmem_ctx_t ctx))
STRATA_ROUTINE(void, shmem_quiet, (void))
STRATA_ROUTINE(void, shmem_ctx_quiet, (shmem_ctx_t ctx))
STRATA_CTX_ROUTINE(void, _pe_quiet, const int *target_pes, size_t npes)

#endif
