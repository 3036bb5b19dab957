/* A few collectives of random kinds and sizes, whose sources any member can compute. */
#include "soak.h"

enum { COLLECTIVES = 3, MOST_ELEMENTS = 700 };
enum kind { BROADCAST, FCOLLECT, COLLECT, ALLTOALL, SUM, MAXIMUM, SCAN, KINDS };

struct collective {
    const struct round *round;
    enum kind kind;
    uint64_t seed;
    size_t count;
    int root;
};

static uint64_t source_of(const struct collective *self, int rank, size_t index)
{
    return mix(self->seed + (uint64_t)rank, index);
}

static size_t piece_of(const struct collective *self, int rank)
{
    return self->kind == COLLECT ? mix(self->seed, ~(uint64_t)rank) % (self->count + 1)
                                 : self->count;
}

static int call(const struct collective *self, uint64_t *dest, const uint64_t *source)
{
    shmem_team_t team = self->round->team;
    size_t count = piece_of(self, self->round->rank);
    if (self->kind == BROADCAST)
        return shmem_uint64_broadcast(team, dest, source, count, self->root);
    if (self->kind == FCOLLECT) return shmem_uint64_fcollect(team, dest, source, count);
    if (self->kind == COLLECT) return shmem_uint64_collect(team, dest, source, count);
    if (self->kind == ALLTOALL) return shmem_uint64_alltoall(team, dest, source, count);
    if (self->kind == SUM) return shmem_uint64_sum_reduce(team, dest, source, count);
    if (self->kind == MAXIMUM) return shmem_uint64_max_reduce(team, dest, source, count);
    return shmem_uint64_sum_inscan(team, dest, source, count);
}

static uint64_t combined(const struct collective *self, size_t index)
{
    if (self->kind == BROADCAST) return source_of(self, self->root, index);
    int last = self->kind == SCAN ? self->round->rank : self->round->size - 1;
    uint64_t result = 0;
    for (int rank = 0; rank <= last; rank++) {
        uint64_t value = source_of(self, rank, index);
        result = self->kind != MAXIMUM ? result + value : value > result ? value : result;
    }
    return result;
}

static void verify(const struct collective *self, const uint64_t *dest)
{
    const struct round *round = self->round;
    if (self->kind != FCOLLECT && self->kind != COLLECT && self->kind != ALLTOALL) {
        for (size_t i = 0; i < self->count; i++)
            expect(round->seed, "a combined element", dest[i], combined(self, i));
        return;
    }
    size_t first = self->kind == ALLTOALL ? (size_t)round->rank * self->count : 0;
    for (int rank = 0; rank < round->size; rank++)
        for (size_t i = 0; i < piece_of(self, rank); i++)
            expect(round->seed, "a gathered element", *dest++, source_of(self, rank, first + i));
}

void soak_collectives(const struct round *round)
{
    uint64_t state = ~round->seed;
    size_t room = (size_t)round->size * MOST_ELEMENTS;
    uint64_t *source = shmem_space_malloc(round->space, 2 * room * sizeof *source);
    expect(round->seed, "an allocation's success", source != NULL, true);
    for (int n = 0; source && n < COLLECTIVES; n++) {
        struct collective self = {.round = round, .kind = (enum kind)below(&state, KINDS)};
        self.seed = draw(&state);
        self.count = length_up_to(&state, MOST_ELEMENTS);
        self.root = (int)below(&state, (size_t)round->size);
        for (size_t i = 0; i < self.count * (size_t)round->size; i++)
            source[i] = source_of(&self, round->rank, i);
        shmem_team_sync(round->team);
        expect(round->seed, "a collective's status", (uint64_t)call(&self, source + room, source),
               0);
        verify(&self, source + room);
    }
    shmem_space_free(round->space, source);
}
