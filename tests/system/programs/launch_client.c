/* A bare PMIx client, for the launcher's side of the contract. Usage: launch_client ROUNDS [LAG]
 * Each round connects, swaps a value with a neighbour and finalizes, the last PE LAG ms late. */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

static void check(pmix_status_t status, const char *call)
{
    if (status == PMIX_SUCCESS) return;
    fprintf(stderr, "%s: %s\n", call, PMIx_Error_string(status));
    exit(1);
}

static uint32_t get(pmix_proc_t process, pmix_rank_t rank, const char *key)
{
    pmix_value_t *value;
    process.rank = rank;
    CHECK(PMIx_Get(&process, key, NULL, 0, &value));
    uint32_t number = value->data.uint32;
    PMIX_VALUE_RELEASE(value);
    return number;
}

static void run_round(uint32_t round, useconds_t lag)
{
    pmix_proc_t self;
    CHECK(PMIx_Init(&self, NULL, 0));
    uint32_t size = get(self, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    uint32_t local_size = get(self, PMIX_RANK_WILDCARD, PMIX_LOCAL_SIZE);

    pmix_value_t mine = {.type = PMIX_UINT32, .data.uint32 = 1000 * round + self.rank};
    CHECK(PMIx_Put(PMIX_GLOBAL, "value", &mine));
    CHECK(PMIx_Commit());
    pmix_info_t collect = {0};
    CHECK(PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &(bool){round % 2 == 0}, PMIX_BOOL));
    CHECK(PMIx_Fence(NULL, 0, &collect, 1));
    printf("%u of %u, %u here, got %u\n", self.rank, size, local_size,
           get(self, (self.rank + 1) % size, "value"));
    CHECK(PMIx_Fence(NULL, 0, NULL, 0));

    if (self.rank == size - 1) usleep(lag);
    CHECK(PMIx_Finalize(NULL, 0));
}

int main(int argc, char **argv)
{
    uint32_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    useconds_t lag = argc > 2 ? 1000 * strtoul(argv[2], NULL, 10) : 0;
    for (uint32_t round = 0; round < rounds; round++)
        run_round(round, lag);
    return 0;
}
