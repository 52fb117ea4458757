/* Reads the rows of data flow that dataflow_rows.h describes. Declared in interpret.h. */
#include "otf2/definitions/dataflow_rows.h"

#include "base/text/text.h"
#include "otf2/definitions/interpret.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

struct row {
    uint32_t group;
    uint64_t number;
    const char *text;
};

struct reading {
    struct dataflow *flow;
    struct map function_by_name;
    struct map object_by_name;
    /* The fields below describe the current process. */
    uint32_t rank;
    struct map function_by_id;
    struct map object_by_id;
    const char *rest; /* The unread part of the row. */
};

static bool take_word(struct reading *reading, const char *word) {
    size_t length = strcspn(reading->rest, " ");
    if (length != strlen(word) || strncmp(reading->rest, word, length) != 0)
        return false;
    reading->rest += length + (reading->rest[length] == ' ');
    return true;
}

/* Returns `count` for a word that is none of them. */
static size_t take_choice(struct reading *reading, const char *const *words, size_t count) {
    size_t chosen = 0;
    while (chosen < count && !take_word(reading, words[chosen]))
        chosen++;
    return chosen;
}

static bool take_number(struct reading *reading, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(reading->rest, &end, 10);
    if (!isdigit((unsigned char)*reading->rest) || errno || (*end && *end != ' '))
        return false;
    reading->rest = end + (*end == ' ');
    return true;
}

static bool take_index(struct reading *reading, const struct map *by_id, uint32_t *index) {
    uint64_t id;
    *index = take_number(reading, &id) ? map_index(by_id, id) : NONE;
    return *index != NONE;
}

static bool read_function(struct reading *reading) {
    struct dataflow *flow = reading->flow;
    uint64_t id;
    if (!take_number(reading, &id))
        return false;
    uint64_t key = hash_text(reading->rest, 0);
    if (map_add(&reading->function_by_name, key, flow->functions.count))
        array_push(&flow->functions, (struct flow_function){string_copy(reading->rest), NONE});
    return map_add(&reading->function_by_id, id, map_index(&reading->function_by_name, key));
}

static bool read_object(struct reading *reading) {
    struct dataflow *flow = reading->flow;
    struct flow_size size = {.rank = reading->rank};
    uint64_t id;
    size_t kind = take_number(reading, &id) ? take_choice(reading, object_kind_names, OBJECT_KINDS)
                                            : OBJECT_KINDS;
    if (kind == OBJECT_KINDS || !take_number(reading, &size.bytes) ||
        !take_number(reading, &size.blocks))
        return false;
    uint64_t key = hash_text(reading->rest, kind);
    if (map_add(&reading->object_by_name, key, flow->objects.count))
        array_push(&flow->objects,
                   (struct flow_object){string_copy(reading->rest), (enum object_kind)kind});
    size.object = map_index(&reading->object_by_name, key);
    array_push(&flow->sizes, size);
    return map_add(&reading->object_by_id, id, size.object);
}

static bool read_write(struct reading *reading) {
    struct flow_write write = {.rank = reading->rank};
    if (!take_index(reading, &reading->function_by_id, &write.writer) ||
        !take_index(reading, &reading->object_by_id, &write.object) ||
        !take_number(reading, &write.bytes))
        return false;
    array_push(&reading->flow->writes, write);
    return true;
}

static bool read_read(struct reading *reading) {
    index_array *earlier = &reading->flow->earlier_readers;
    struct flow_read read = {.rank = reading->rank, .first_earlier = (uint32_t)earlier->count};
    if (!take_index(reading, &reading->function_by_id, &read.writer) ||
        !take_index(reading, &reading->function_by_id, &read.reader) ||
        !take_index(reading, &reading->object_by_id, &read.object) ||
        !take_number(reading, &read.bytes))
        return false;
    for (uint32_t reader; *reading->rest; read.earlier_count++) {
        if (!take_index(reading, &reading->function_by_id, &reader))
            return false;
        array_push(earlier, reader);
    }
    array_push(&reading->flow->reads, read);
    return true;
}

/* Rows and remarks of unknown kinds are for later releases. */
static bool read_row(struct reading *reading) {
    if (take_word(reading, "function"))
        return read_function(reading);
    if (take_word(reading, "object"))
        return read_object(reading);
    if (take_word(reading, "write"))
        return read_write(reading);
    if (take_word(reading, "read"))
        return read_read(reading);
    size_t remark = take_word(reading, "remark")
                        ? take_choice(reading, flow_remark_names, FLOW_REMARKS)
                        : FLOW_REMARKS;
    if (remark < FLOW_REMARKS)
        reading->flow->remarks[remark] = true;
    return true;
}

static void read_process(struct reading *reading, const struct row *rows, size_t count) {
    bool *remarks = reading->flow->remarks;
    uint64_t version = 0;
    reading->rest = rows->text;
    if (!take_word(reading, "version") || !take_number(reading, &version) ||
        version != DATAFLOW_VERSION) {
        remarks[version > DATAFLOW_VERSION ? REMARK_NEWER : REMARK_DAMAGED] = true;
        return;
    }
    for (size_t i = 1; i < count; i++) {
        reading->rest = rows[i].text;
        if (!read_row(reading) || rows[i].number != i)
            remarks[REMARK_DAMAGED] = true;
    }
    map_free(&reading->function_by_id);
    map_free(&reading->object_by_id);
}

static int compare_rows(const void *left, const void *right) {
    const struct row *a = left;
    const struct row *b = right;
    return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->number, b->number);
}

/* A site is FILE:LINE without the folder, unless another would then have its name. */
static void shorten_sites(struct dataflow *flow) {
    struct map uses = {0};
    array_each(object, &flow->objects) {
        uint64_t key = hash_text(basename(object->name), 0);
        map_put(&uses, key, map_get(&uses, key) != MAP_ABSENT);
    }
    array_each(object, &flow->objects) {
        const char *name = basename(object->name);
        if (object->kind == KIND_HEAP && map_get(&uses, hash_text(name, 0)) == false)
            memmove(object->name, name, strlen(name) + 1);
    }
    map_free(&uses);
}

static void find_regions(struct reading *reading, const struct definitions *definitions) {
    for (uint32_t region = 0; region < definitions->regions.count; region++) {
        uint32_t function = map_index(&reading->function_by_name,
                                      hash_text(definitions->regions.items[region].name, 0));
        if (function != NONE)
            reading->flow->functions.items[function].region = region;
    }
}

void interpret_dataflow(struct archive *archive) {
    const struct catalog *catalog = &archive->catalog;
    ARRAY(struct row) rows = {0};
    array_each(property, &catalog->group_properties) {
        const char *name = catalog_string(catalog, property->name);
        if (text_starts_with(name, DATAFLOW_PROPERTY))
            array_push(&rows, (struct row){(uint32_t)property->owner,
                                           strtoull(name + strlen(DATAFLOW_PROPERTY), NULL, 10),
                                           catalog_string(catalog, property->value)});
    }
    if (rows.count == 0)
        return;
    array_sort(&rows, compare_rows);
    struct reading reading = {.flow = &archive->definitions.dataflow};
    reading.flow->is_present = true;
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && rows.items[end].group == rows.items[first].group)
            end++;
        uint32_t lane = map_index(&archive->lane_by_location_group, rows.items[first].group);
        if (lane == NONE)
            continue;
        reading.rank = rank_of(&archive->definitions, lane);
        read_process(&reading, rows.items + first, end - first);
    }
    shorten_sites(reading.flow);
    find_regions(&reading, &archive->definitions);
    map_free(&reading.function_by_name);
    map_free(&reading.object_by_name);
    array_free(&rows);
}
