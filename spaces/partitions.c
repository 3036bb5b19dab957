/* The grammar of a partition: key=value fields, in any order and case, between colons or commas. */
#include "spaces/partitions.h"

#include "base/settings.h"

#include <stdlib.h>
#include <string.h>

static bool parse_bytes(struct strata_text text, size_t *size)
{
    struct strata_text rest;
    return strata_text_to_size(text, size, &rest) && rest.length == 0;
}

static bool parse_size(struct strata_text text, shmem_space_config_t *config)
{
    return parse_bytes(text, &config->size) && config->size > 0;
}

static bool parse_pgsize(struct strata_text text, shmem_space_config_t *config)
{
    return parse_bytes(text, &config->pgsize) &&
           (config->pgsize == 0 || strata_is_power_of_two(config->pgsize));
}

static bool parse_kind(struct strata_text text, shmem_space_config_t *config)
{
    return strata_kind_parse(text, &config->kind);
}

static bool parse_policy(struct strata_text text, shmem_space_config_t *config)
{
    return strata_policy_parse(text, &config->alloc_policy);
}

static bool parse_numa(struct strata_text text, shmem_space_config_t *config)
{
    int node;
    if (!strata_text_to_int(text, STRATA_MAX_NUMA_NODES - 1, &node))
        return strata_text_is(text, "nearest");
    config->numa_domain = SHMEM_SPACE_NUMA_NODE(node);
    return true;
}

static bool parse_pool(struct strata_text text, shmem_space_config_t *config)
{
    if (text.length == 0) return false;
    config->pool = memcpy(strata_allocate(text.length + 1, 1), text.start, text.length);
    return true;
}

static const struct field {
    const char *key;
    bool (*parse)(struct strata_text value, shmem_space_config_t *config);
    const char *accepted;
} fields[] = {
    {"size", parse_size, "a positive number of bytes with an optional K, M, G or T, such as 1.5G"},
    {"pgsize", parse_pgsize, "a power of two, such as 4K, 2M or 1G"},
    {"kind", parse_kind, "default, ddr, hbm, low_latency, cxl, fam or nic"},
    {"policy", parse_policy, "default, mandatory, preferred or interleaved"},
    {"numa", parse_numa, "a NUMA node's number, or nearest"},
    {"pool", parse_pool, "a pool's path"},
};

static const struct field *find_field(struct strata_text key)
{
    for (size_t i = 0; i < STRATA_COUNT(fields); i++)
        if (strata_text_is(key, fields[i].key)) return &fields[i];
    return NULL;
}

/* A comma before a digit belongs to a number, so that "size=1,5G" is refused as one value. */
static struct strata_text take_field(struct strata_text *rest)
{
    const char *end = rest->start + rest->length;
    struct strata_text field = strata_text_take(rest, ":,");
    while (rest->length > 0 && rest->start[-1] == ',' && rest->start[0] >= '0' &&
           rest->start[0] <= '9')
        field.length += 1 + strata_text_take(rest, ":,").length;

    /* A path may hold separators, so a pool runs to the end. */
    struct strata_text key = field;
    if (strata_text_is(strata_text_trim(strata_text_take(&key, "=")), "pool")) {
        field.length = (size_t)(end - field.start);
        *rest = (struct strata_text){end, 0};
    }
    return strata_text_trim(field);
}

bool strata_partition_parse(const char *value, shmem_space_config_t *config,
                            struct strata_reason *why)
{
    const struct strata_text whole = strata_text_trim(strata_text_of(value));
    bool seen[STRATA_COUNT(fields)] = {false};
    *config = (shmem_space_config_t){0};

    for (struct strata_text rest = whole; rest.length > 0;) {
        const struct strata_text text = take_field(&rest);
        if (text.length == 0) continue;
        struct strata_text field_value = text;
        const struct field *field =
            find_field(strata_text_trim(strata_text_take(&field_value, "=")));
        if (!field)
            return strata_refuse(why,
                                 "\"%.*s\" is not a known field; use size=, pgsize=, kind=, "
                                 "policy=, numa= or pool=, as in size=1G:kind=hbm",
                                 STRATA_QUOTE(text));
        if (seen[field - fields])
            return strata_refuse(why, "\"%.*s\" repeats a key; give %s= once", STRATA_QUOTE(text),
                                 field->key);
        seen[field - fields] = true;
        if (!field->parse(strata_text_trim(field_value), config))
            return strata_refuse(why, "\"%.*s\" is not valid; %s= takes %s", STRATA_QUOTE(text),
                                 field->key, field->accepted);
    }
    if (config->size == 0)
        return strata_refuse(why, "\"%.*s\" gives no size; add one, such as size=1G",
                             STRATA_QUOTE(whole));
    return true;
}

static bool is_current_spelling(const char *variable)
{
    return strncmp(variable, "SHMEM_", strlen("SHMEM_")) == 0;
}

static bool note_variable(struct strata_text name, struct strata_text id_text,
                          struct strata_partition *partitions, struct strata_reason *why)
{
    int id;
    if (!strata_text_to_int(id_text, SHMEM_MAX_PARTITION_ID, &id))
        return strata_refuse(why, "%.*s: \"%.*s\" is not a partition ID; end the name with 0 to %d",
                             STRATA_QUOTE(name), STRATA_QUOTE(id_text), SHMEM_MAX_PARTITION_ID);
    struct strata_text *noted = &partitions[id].variable;
    if (noted->length > 0 && is_current_spelling(noted->start) == is_current_spelling(name.start))
        return strata_refuse(why, "%.*s and %.*s both set partition %d; keep one of them",
                             STRATA_QUOTE(*noted), STRATA_QUOTE(name), id);
    if (noted->length == 0 || is_current_spelling(name.start)) *noted = name;
    return true;
}

/* One stray character before an ID makes a typo, which draws a suggestion instead of an error. */
static bool is_typo(struct strata_text id)
{
    int ignored;
    return id.length > 1 && !strchr("-0123456789", id.start[0]) &&
           strata_text_to_int((struct strata_text){id.start + 1, id.length - 1},
                              SHMEM_MAX_PARTITION_ID, &ignored);
}

bool strata_partitions_read(char *const *environment,
                            struct strata_partition partitions[SHMEM_MAX_PARTITIONS],
                            struct strata_reason *why)
{
    const size_t stem_length = strlen(STRATA_PARTITION_SETTING);
    memset(partitions, 0, SHMEM_MAX_PARTITIONS * sizeof *partitions);
    for (; environment && *environment; environment++) {
        const char *stem = strata_settings_stem(*environment);
        if (!stem || strncmp(stem, STRATA_PARTITION_SETTING, stem_length) != 0 ||
            !strchr(stem, '='))
            continue;
        struct strata_text value = strata_text_of(*environment);
        struct strata_text name = strata_text_take(&value, "=");
        struct strata_text id = {stem + stem_length, strcspn(stem + stem_length, "=")};
        if (!is_typo(id) && !note_variable(name, id, partitions, why)) return false;
    }
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++) {
        struct strata_text name = partitions[id].variable;
        if (name.length > 0 &&
            !strata_partition_parse(name.start + name.length + 1, &partitions[id].config, why))
            return strata_refuse(why, "%.*s: %s", STRATA_QUOTE(name), why->text);
    }
    return true;
}

int strata_partitions_heap_id(const struct strata_partition partitions[SHMEM_MAX_PARTITIONS])
{
    return partitions[0].config.size != 0 ? 0 : 1;
}

bool strata_partition_size_as_heap(struct strata_partition *heap, size_t fallback)
{
    size_t own_size = heap->config.size, setting = strata_settings.symmetric_size;
    if (own_size == 0) heap->variable = strata_text_of("SHMEM_SYMMETRIC_SIZE");
    if (setting != STRATA_SETTING_UNSET)
        heap->config.size = strata_max(own_size, strata_max(setting, 1));
    else if (own_size == 0)
        heap->config.size = fallback;
    return heap->config.size > own_size;
}

void strata_partitions_clear(struct strata_partition partitions[SHMEM_MAX_PARTITIONS])
{
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++)
        free((char *)partitions[id].config.pool);
    memset(partitions, 0, SHMEM_MAX_PARTITIONS * sizeof *partitions);
}
