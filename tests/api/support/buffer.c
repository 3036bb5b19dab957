/* Making and checking guarded buffers. */
#include "buffer.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD = 2 * LARGEST_ELEMENT, REUSED = 0x3c };

/* Filler differs between PEs and buffers, or copying one guard over another would go unseen. */
static unsigned char next_filler(void)
{
    static unsigned buffers;
    return (unsigned char)(0x80 | (buffers++ + 37 * (unsigned)my_pe));
}

struct buffer buffer_create(struct arena *arena, const struct type *type, size_t count, size_t skew)
{
    struct buffer buffer = {.type = type, .size = count * type->size};
    size_t guarded = GUARD + buffer.size + GUARD;
    if (!arena) buffer.private_block = allocate(skew + guarded);
    unsigned char *block = arena ? arena_take(arena, skew + guarded) : buffer.private_block;

    unsigned char filler = next_filler();
    buffer.data = (unsigned char *)memset(block + skew, filler, guarded) + GUARD;
    buffer.expected = (unsigned char *)memset(allocate(guarded), filler, guarded) + GUARD;
    return buffer;
}

void buffer_destroy(struct buffer *buffer)
{
    if (buffer->expected) free(buffer->expected - GUARD);
    free(buffer->private_block);
    *buffer = (struct buffer){0};
}

void buffer_fill(struct buffer *buffer, uint64_t seed)
{
    fill_values(buffer->type, buffer->data, buffer->size / buffer->type->size, seed);
    buffer_accept(buffer);
}

void buffer_accept(struct buffer *buffer)
{
    memcpy(buffer->expected, buffer->data, buffer->size);
}

void buffer_reuse(struct buffer *buffer)
{
    memset(buffer->data, REUSED, buffer->size);
    memset(buffer->expected, REUSED, buffer->size);
}

void check_buffer_at(const char *file, int line, const char *text, const struct buffer *buffer)
{
    count_check();
    if (memcmp(buffer->data - GUARD, buffer->expected - GUARD, GUARD + buffer->size + GUARD) == 0)
        return;
    ptrdiff_t size = (ptrdiff_t)buffer->size;
    for (ptrdiff_t i = -GUARD; i < size + GUARD; i++) {
        bool inside = i >= 0 && i < size;
        if (buffer->data[i] == buffer->expected[i]) continue;
        if (inside && is_padding(buffer->type, (size_t)i)) continue;
        fail_at(file, line, "%sbyte %td of %td in %s is %#x, not %#x", inside ? "" : "guard ", i,
                size, text, buffer->data[i], buffer->expected[i]);
    }
}
