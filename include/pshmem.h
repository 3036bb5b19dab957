/* The profiling interface. Each routine's declaration also declares its pshmem_ twin. */
#include "shmem.h"
