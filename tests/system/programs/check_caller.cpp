// A mistake through an overload, for the tests of how callers are named.
#include <shmem.h>

namespace solver
{
long counts[2];

__attribute__((noinline)) int overrun(long *source)
{
    shmem_put(counts, source, 3, 0);
    return 1;
}
} // namespace solver

int main()
{
    long source[3] = {};
    shmem_init();
    return solver::overrun(source);
}
