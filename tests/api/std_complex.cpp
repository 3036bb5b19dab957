/* What C++ has beyond the overloads that mirror C11: reductions and scans of std::complex, and
 * shmem_sync on a team. */
#include <complex>
#include <shmemx.h>

extern "C" {
#include "support/check.h"
}

namespace
{

long sync_words[SHMEM_SYNC_SIZE];

/* PE 0 gives 3 + 2i and the others i, so that sums and products are exact. */
template <class Real> std::complex<Real> operand(int pe)
{
    return pe == 0 ? std::complex<Real>(3, 2) : std::complex<Real>(0, 1);
}

template <class Real> struct Buffers {
    typedef std::complex<Real> Complex;
    Complex source[2], dest[3], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];

    void reset()
    {
        source[0] = source[1] = operand<Real>(my_pe);
        dest[0] = dest[1] = dest[2] = Complex(-7, -9);
        CHECK_EQUAL(shmem_sync(SHMEM_TEAM_WORLD), 0);
    }

    void expect(Complex result)
    {
        CHECK(dest[0] == result && dest[1] == result && dest[2] == Complex(-7, -9));
        reset();
    }

    void expect_sum(int contributors)
    {
        Complex sum = 0;
        for (int pe = 0; pe < contributors; pe++)
            sum += operand<Real>(pe);
        expect(sum);
    }

    void expect_product()
    {
        Complex product = 1;
        for (int pe = 0; pe < n_pes; pe++)
            product *= operand<Real>(pe);
        expect(product);
    }
};

/* N is empty for the overloaded names. */
#define TEST_ON_TEAM(b, N)                                                             \
    CHECK_EQUAL(shmem##N##_sum_reduce(SHMEM_TEAM_WORLD, (b).dest, (b).source, 2), 0);  \
    (b).expect_sum(n_pes);                                                             \
    CHECK_EQUAL(shmem##N##_prod_reduce(SHMEM_TEAM_WORLD, (b).dest, (b).source, 2), 0); \
    (b).expect_product();                                                              \
    CHECK_EQUAL(shmem##N##_sum_inscan(SHMEM_TEAM_WORLD, (b).dest, (b).source, 2), 0);  \
    (b).expect_sum(my_pe + 1);                                                         \
    CHECK_EQUAL(shmem##N##_sum_exscan(SHMEM_TEAM_WORLD, (b).dest, (b).source, 2), 0);  \
    (b).expect_sum(my_pe)

#define TEST_ON_ACTIVE_SET(b, N)                                                        \
    shmem##N##_sum_to_all((b).dest, (b).source, 2, 0, 0, n_pes, (b).work, sync_words);  \
    (b).expect_sum(n_pes);                                                              \
    shmem##N##_prod_to_all((b).dest, (b).source, 2, 0, 0, n_pes, (b).work, sync_words); \
    (b).expect_product()

Buffers<float> floats;
Buffers<double> doubles;

} // namespace

int main()
{
    start_test();
    floats.reset();
    doubles.reset();
    TEST_ON_TEAM(floats, );
    TEST_ON_TEAM(floats, _complexf);
    TEST_ON_ACTIVE_SET(floats, _complexf);
    TEST_ON_TEAM(doubles, );
    TEST_ON_TEAM(doubles, _complexd);
    TEST_ON_ACTIVE_SET(doubles, _complexd);
    shmem_sync(0, 0, n_pes, sync_words);
    return finish_test();
}
