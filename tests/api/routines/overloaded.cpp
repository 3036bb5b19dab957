/* The routines through C++'s overloads. */
#include <shmemx.h>
extern "C" {
#include "routines.h"
}

#define SPELLING overloaded_spelling
#define PLAIN_NAME(N, suffix) shmem##suffix
#define CONTEXT_NAME(N, suffix) shmem##suffix
#define IF_TYPED(...)
#define IF_GENERIC(...) __VA_ARGS__
#include "adaptors.h"
