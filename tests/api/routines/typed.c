/* The routines by their own names, such as shmem_int_put and shmem_ctx_put64. */
#define SPELLING typed_spelling
#define PLAIN_NAME(N, suffix) shmem##N##suffix
#define CONTEXT_NAME(N, suffix) shmem_ctx##N##suffix
#define IF_TYPED(...) __VA_ARGS__
#define IF_GENERIC(...)
#include "adaptors.h"
