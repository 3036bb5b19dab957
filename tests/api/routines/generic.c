/* The routines through C11's generic selection. */
#define SPELLING generic_spelling
#define PLAIN_NAME(N, suffix) shmem##suffix
#define CONTEXT_NAME(N, suffix) shmem##suffix
#define IF_TYPED(...)
#define IF_GENERIC(...) __VA_ARGS__
#include "adaptors.h"
