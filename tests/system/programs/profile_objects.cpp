// A C++ program that puts from a shared library. With -DLIBRARY, this is that library.
#include <shmem.h>
#include <vector>

long *allocate_and_put();

#ifdef LIBRARY

long *allocate_and_put()
{
    long *block = static_cast<long *>(shmem_malloc(64)); /* @library */
    shmem_p(block, 1L, 0);                               /* @overload */
    return block;
}

#else

namespace solver
{
long residual;
}

int main()
{
    static long calls;
    shmem_init();
    shmem_free(allocate_and_put()); /* @main */
    shmem_p(&solver::residual, 1L, 0);
    shmem_put(&calls, std::vector<long>(shmem_n_pes()).data(), 1, 0);
    shmem_finalize();
}

#endif
