/* The SGI location of <shmem.h>. */
#include "../shmem.h"
