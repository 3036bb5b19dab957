/* A name is any bytes, so each form escapes what would harm its reader. */
#include "tools/oshpool/list.h"

#include "base/text.h"
#include "tools/common/json_string.h"

#include <stdio.h>

static const char *coherence_of(const struct strata_pool *pool)
{
    return strata_pool_is_software(pool) ? "software" : "hardware";
}

/* Only a host's own kernel knows whether its jobs live. */
static const char *state_of(const struct strata_pool *pool, const struct strata_pool_entry *entry,
                            int own)
{
    struct strata_pool_entry others = *entry;
    if (own >= 0 && strata_entry_is_held_by(entry, own)) {
        if (strata_medium_is_held(&pool->medium, entry->serial)) return "open";
        strata_entry_set_holder(&others, own, false);
    }
    if (strata_entry_first_holder(&others) >= 0) return "held";
    return entry->flags & STRATA_ENTRY_KEPT ? "kept" : "dead";
}

static bool is_listed(const struct strata_pool *pool, const struct strata_pool_entry *entry,
                      int slot)
{
    return entry ? strata_entry_is_held_by(entry, slot) : strata_hosts_is_taken(pool->hosts, slot);
}

/* The holders of an entry, or with NULL every host. Returns the characters that it printed. */
static int print_hosts(const struct strata_pool *pool, const struct strata_pool_entry *entry)
{
    int printed = 0;
    for (int slot = 0; slot < STRATA_POOL_HOSTS; slot++)
        if (is_listed(pool, entry, slot))
            printed +=
                printf("%s%s", printed ? "," : "", strata_hosts_name(pool->hosts, slot).text);
    return printed ? printed : printf("-");
}

void strata_pool_print_summary(const struct strata_pool *pool)
{
    struct strata_pool_room room = strata_table_room(&pool->header, pool->table, 0);
    printf("%s: %s, %s free, %u space%s, %s coherence\n", pool->medium.name,
           STRATA_SIZE(pool->table->pool_size), STRATA_SIZE(room.free), pool->table->count,
           pool->table->count == 1 ? "" : "s", coherence_of(pool));
}

void strata_pool_print_spaces(const struct strata_pool *pool)
{
    enum { HOSTS_WIDTH = 16 };
    int own = strata_hosts_find(pool->hosts, &pool->host);
    printf("largest free run %s; grain %s; format %u; hosts ",
           STRATA_SIZE(strata_table_room(&pool->header, pool->table, 0).largest),
           STRATA_SIZE(pool->header.grain), pool->header.version);
    print_hosts(pool, NULL);
    putchar('\n');
    if (pool->table->count != 0)
        printf("STATE %10s %5s LAYOUT %8s %8s %-*s NAME\n", "SIZE", "PES", "BLOCKS", "PID",
               HOSTS_WIDTH, "HOSTS");
    for (size_t i = 0; i < pool->table->count; i++) {
        const struct strata_pool_entry *entry = &pool->table->entries[i];
        printf("%-5s %10s %5u %-6s %8zu %8u ", state_of(pool, entry, own), STRATA_SIZE(entry->size),
               entry->members, entry->flags & STRATA_ENTRY_FLAT ? "flat" : "sliced",
               (size_t)entry->block_count, entry->opener);
        int width = print_hosts(pool, entry);
        printf("%*s %s", width < HOSTS_WIDTH ? HOSTS_WIDTH - width : 0, "",
               entry->name[0] ? "" : "-");
        for (const unsigned char *letter = (const unsigned char *)entry->name; *letter; letter++)
            printf(*letter < ' ' || *letter == 0x7f ? "\\x%02x" : "%c", *letter);
        putchar('\n');
    }
}

static void print_json_hosts(const struct strata_pool *pool, const struct strata_pool_entry *entry)
{
    const char *separator = "";
    fputs("\"hosts\": [", stdout);
    for (int slot = 0; slot < STRATA_POOL_HOSTS; slot++) {
        if (!is_listed(pool, entry, slot)) continue;
        fputs(separator, stdout);
        strata_print_json_string(strata_hosts_name(pool->hosts, slot).text);
        separator = ", ";
    }
    putchar(']');
}

void strata_pool_print_json(const struct strata_pool *pool)
{
    int own = strata_hosts_find(pool->hosts, &pool->host);
    struct strata_pool_room room = strata_table_room(&pool->header, pool->table, 0);
    printf("{\"format\": %u, \"coherence\": \"%s\", \"size\": %zu, \"free\": %zu, "
           "\"largest_free\": %zu, \"grain\": %zu, \"space_limit\": %u, ",
           pool->header.version, coherence_of(pool), (size_t)pool->table->pool_size, room.free,
           room.largest, (size_t)pool->header.grain, pool->header.space_limit);
    print_json_hosts(pool, NULL);
    fputs(", \"spaces\": [", stdout);
    for (size_t i = 0; i < pool->table->count; i++) {
        const struct strata_pool_entry *entry = &pool->table->entries[i];
        printf("%s\n  {\"name\": ", i == 0 ? "" : ",");
        if (entry->name[0])
            strata_print_json_string(entry->name);
        else
            fputs("null", stdout);
        printf(", \"state\": \"%s\", \"size\": %zu, \"pes\": %u, \"flat\": %s, \"blocks\": %zu, "
               "\"offset\": %zu, \"stride\": %zu, \"opened\": %zu, \"pid\": %u, ",
               state_of(pool, entry, own), (size_t)entry->size, entry->members,
               entry->flags & STRATA_ENTRY_FLAT ? "true" : "false", (size_t)entry->block_count,
               (size_t)entry->offset, (size_t)entry->stride, (size_t)entry->opened, entry->opener);
        print_json_hosts(pool, entry);
        putchar('}');
    }
    puts("]}");
}
