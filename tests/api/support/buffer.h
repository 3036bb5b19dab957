/* An array between guard bytes, with a private image of what it ought to hold. */
#ifndef TEST_BUFFER_H
#define TEST_BUFFER_H

#include "arena.h"
#include "values.h"

struct buffer {
    const struct type *type;
    size_t size;
    unsigned char *data, *expected; /* both start as filler */
    void *private_block;            /* where data lies, unless that is in an arena */
};

/* A buffer in the arena, or in private memory if that is NULL, `skew` bytes off alignment. */
struct buffer buffer_create(struct arena *arena, const struct type *type, size_t count,
                            size_t skew);
void buffer_destroy(struct buffer *buffer);

/* Sets the data, and expects it to stay. */
void buffer_fill(struct buffer *buffer, uint64_t seed);

/* Expects what the data holds now. */
void buffer_accept(struct buffer *buffer);

/* Overwrites the data, as a program does when a routine has handed a buffer back. */
void buffer_reuse(struct buffer *buffer);

#define CHECK_BUFFER(buffer) check_buffer_at(__FILE__, __LINE__, #buffer, buffer)
void check_buffer_at(const char *file, int line, const char *text, const struct buffer *buffer);

#endif
