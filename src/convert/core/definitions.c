/* The archive's global definitions. Declared in conversion.h and steps.h. */
#include "convert/core/steps.h"

#include "convert/symbols/function_names.h"
#include "otf2/definitions/properties.h"

#include <string.h>

OTF2_StringRef define_string(struct conversion *conversion, const char *text) {
    for (uint64_t key = hash_bytes(text, strlen(text), 0);; key++) {
        uint64_t id = map_get(&conversion->string_by_hash, key);
        if (id < conversion->strings.count && strcmp(conversion->strings.items[id], text) == 0)
            return (OTF2_StringRef)id;
        if (id != MAP_ABSENT)
            continue;
        id = conversion->strings.count;
        map_put(&conversion->string_by_hash, key, id);
        array_push(&conversion->strings, string_copy(text));
        check_written(conversion, OTF2_GlobalDefWriter_WriteString(conversion->definitions,
                                                                   (OTF2_StringRef)id, text));
        return (OTF2_StringRef)id;
    }
}

/* Returns whether the key is new. Ids count the keys. */
static bool take_id(struct map *ids, uint64_t key, uint32_t *id) {
    bool is_new = map_add(ids, key, ids->count);
    *id = map_index(ids, key);
    return is_new;
}

OTF2_RegionRef define_region(struct conversion *conversion, const char *name,
                             OTF2_Paradigm paradigm, OTF2_RegionRole role,
                             const struct source_line *source) {
    OTF2_StringRef mangled = define_string(conversion, name);
    bool has_source = source && source->line > 0;
    OTF2_StringRef file =
        has_source ? define_string(conversion, source->file) : OTF2_UNDEFINED_STRING;
    uint32_t line = has_source ? source->line : 0;
    const uint32_t identity[] = {mangled, paradigm, role, file, line};
    OTF2_RegionRef id;
    if (!take_id(&conversion->region_by_hash, hash_bytes(identity, sizeof identity, 0), &id))
        return id;
    array_push(&conversion->region_kinds, (struct region_kind){paradigm, role});
    char *plain = readable_name(name);
    OTF2_StringRef shown = define_string(conversion, plain);
    free(plain);
    OTF2_StringRef description = define_string(conversion, "");
    check_written(conversion, OTF2_GlobalDefWriter_WriteRegion(
                                  conversion->definitions, id, shown, mangled, description, role,
                                  paradigm, OTF2_REGION_FLAG_NONE, file, line, 0));
    return id;
}

OTF2_SourceCodeLocationRef define_source(struct conversion *conversion,
                                         const struct source_line *source) {
    if (source->line == 0)
        return OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    OTF2_StringRef file = define_string(conversion, source->file);
    OTF2_SourceCodeLocationRef id;
    if (take_id(&conversion->source_by_key, map_pair(file, source->line), &id))
        check_written(conversion, OTF2_GlobalDefWriter_WriteSourceCodeLocation(
                                      conversion->definitions, id, file, source->line));
    return id;
}

OTF2_AttributeRef define_attribute(struct conversion *conversion, const char *name,
                                   OTF2_Type type) {
    OTF2_StringRef text = define_string(conversion, name);
    OTF2_AttributeRef id;
    if (take_id(&conversion->attribute_by_name, map_pair(text, type), &id))
        check_written(conversion, OTF2_GlobalDefWriter_WriteAttribute(conversion->definitions, id,
                                                                      text, text, type));
    return id;
}

OTF2_MetricRef define_counter(struct conversion *conversion, const char *name) {
    OTF2_StringRef text = define_string(conversion, name);
    OTF2_StringRef empty = define_string(conversion, "");
    OTF2_MetricRef id;
    if (!take_id(&conversion->counter_by_name, text, &id))
        return id;
    check_written(conversion,
                  OTF2_GlobalDefWriter_WriteMetricMember(
                      conversion->definitions, id, text, empty, OTF2_METRIC_TYPE_USER,
                      OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, empty));
    check_written(conversion, OTF2_GlobalDefWriter_WriteMetricClass(conversion->definitions, id, 1,
                                                                    &id, OTF2_METRIC_ASYNCHRONOUS,
                                                                    OTF2_RECORDER_KIND_CPU));
    return id;
}

OTF2_CommRef define_communicator(struct conversion *conversion,
                                 struct converted_communicator communicator) {
    array_push(&conversion->communicators, communicator);
    return (OTF2_CommRef)conversion->communicators.count - 1;
}

OTF2_RmaWinRef define_window(struct conversion *conversion, const char *name,
                             OTF2_CommRef communicator) {
    uint64_t window = map_pair(define_string(conversion, name), communicator);
    array_push(&conversion->windows, window);
    return (OTF2_RmaWinRef)conversion->windows.count - 1;
}

OTF2_LocationGroupRef define_device(struct conversion *conversion, const struct process *process,
                                    const char *name) {
    check_written(conversion,
                  OTF2_GlobalDefWriter_WriteLocationGroup(
                      conversion->definitions, conversion->location_groups,
                      define_string(conversion, name), OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
                      process->node, process->number));
    return conversion->location_groups++;
}

static uint32_t define_node(struct conversion *conversion, const char *name, const char *kind,
                            uint32_t parent) {
    OTF2_StringRef own = define_string(conversion, name);
    check_written(conversion, OTF2_GlobalDefWriter_WriteSystemTreeNode(
                                  conversion->definitions, conversion->nodes, own,
                                  define_string(conversion, kind), parent));
    return conversion->nodes++;
}

/* A launcher may bind each rank to a core of its own, so it takes all of them to tell. */
static void define_cores(struct conversion *conversion) {
    uint64_t(*cores)[CORE_WORDS] = memory_new(conversion->nodes, sizeof *cores);
    array_each(process, &conversion->processes)
        for (size_t word = 0; process->logged && word < CORE_WORDS; word++)
            cores[process->node][word] |= process->logged->header.cores[word];
    for (uint32_t node = 0; node < conversion->nodes; node++) {
        OTF2_AttributeValue count = {.uint32 = 0};
        for (size_t word = 0; word < CORE_WORDS; word++)
            count.uint32 += (uint32_t)__builtin_popcountll(cores[node][word]);
        if (count.uint32 > 0)
            check_written(conversion,
                          OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(
                              conversion->definitions, node,
                              define_string(conversion, CORES_PROPERTY), OTF2_TYPE_UINT32, count));
    }
    free(cores);
}

void define_processes(struct conversion *conversion) {
    uint32_t machine =
        define_node(conversion, "machine", "machine", OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    struct map node_by_name = {0};
    array_each(process, &conversion->processes) {
        const char *host = process->logged ? process->logged->header.host : "unknown";
        OTF2_StringRef key = define_string(conversion, host);
        if (map_add(&node_by_name, key, conversion->nodes))
            define_node(conversion, host, "node", machine);
        process->node = map_index(&node_by_name, key);
        char *name =
            string_format(conversion->has_mpi ? "MPI Rank %u" : "Process %u", process->number);
        check_written(conversion,
                      OTF2_GlobalDefWriter_WriteLocationGroup(
                          conversion->definitions, conversion->location_groups++,
                          define_string(conversion, name), OTF2_LOCATION_GROUP_TYPE_PROCESS,
                          process->node, OTF2_UNDEFINED_LOCATION_GROUP));
        free(name);
    }
    map_free(&node_by_name);
    define_cores(conversion);
}

/* Groups with the same members are written once. */
struct groups {
    struct conversion *conversion;
    struct map by_hash;
    OTF2_StringRef no_name;
};

static OTF2_GroupRef define_group(struct groups *groups, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, const index_array *members) {
    OTF2_GroupRef id;
    if (!take_id(&groups->by_hash,
                 hash_bytes(members->items, members->count * sizeof *members->items,
                            map_pair(type, paradigm) << 16),
                 &id))
        return id;
    uint64_t *wide = memory_new(members->count, sizeof *wide);
    for (size_t i = 0; i < members->count; i++)
        wide[i] = members->items[i];
    check_written(groups->conversion,
                  OTF2_GlobalDefWriter_WriteGroup(
                      groups->conversion->definitions, id, groups->no_name, type, paradigm,
                      OTF2_GROUP_FLAG_NONE, (uint32_t)members->count, wide));
    free(wide);
    return id;
}

/* What a paradigm's members count in: the ranks, or else all locations. */
static void define_universe(struct groups *groups, OTF2_Paradigm paradigm) {
    const struct conversion *conversion = groups->conversion;
    size_t count =
        paradigm == OTF2_PARADIGM_MPI ? conversion->processes.count : conversion->lanes.count;
    index_array all = {0};
    while (all.count < count)
        array_push(&all, (uint32_t)all.count);
    define_group(groups, OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, &all);
    array_free(&all);
}

static void write_communicators(struct conversion *conversion) {
    struct groups groups = {conversion, {0}, define_string(conversion, "")};
    bool has_universe[UINT8_MAX + 1] = {[OTF2_PARADIGM_MPI] = true};
    if (conversion->has_mpi)
        define_universe(&groups, OTF2_PARADIGM_MPI);
    OTF2_CommRef id = 0;
    array_each(own, &conversion->communicators) {
        if (!has_universe[own->paradigm])
            define_universe(&groups, own->paradigm);
        has_universe[own->paradigm] = true;
        OTF2_GroupType type = own->is_self ? OTF2_GROUP_TYPE_COMM_SELF : OTF2_GROUP_TYPE_COMM_GROUP;
        OTF2_GroupRef group = define_group(&groups, type, own->paradigm, &own->members);
        if (own->other_members.count == 0) {
            check_written(conversion, OTF2_GlobalDefWriter_WriteComm(
                                          conversion->definitions, id++, own->name, group,
                                          OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
            continue;
        }
        OTF2_GroupRef other = define_group(&groups, type, own->paradigm, &own->other_members);
        check_written(conversion, OTF2_GlobalDefWriter_WriteInterComm(
                                      conversion->definitions, id++, own->name, group, other,
                                      OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    }
    map_free(&groups.by_hash);
}

static void define_lane(struct conversion *conversion, const struct converted_lane *lane) {
    check_written(
        conversion,
        OTF2_GlobalDefWriter_WriteLocation(
            conversion->definitions, lane->id, define_string(conversion, lane->name),
            lane->is_stream ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD,
            lane->events, lane->group));
    if (lane->is_lost)
        check_written(conversion, OTF2_GlobalDefWriter_WriteLocationProperty(
                                      conversion->definitions, lane->id,
                                      define_string(conversion, LOSS_PROPERTY), OTF2_TYPE_UINT8,
                                      (OTF2_AttributeValue){.uint8 = 1}));
}

void define_the_rest(struct conversion *conversion) {
    array_each(lane, &conversion->lanes)
        define_lane(conversion, lane);
    write_communicators(conversion);
    for (uint32_t id = 0; id < conversion->windows.count; id++) {
        uint64_t window = conversion->windows.items[id];
        check_written(conversion, OTF2_GlobalDefWriter_WriteRmaWin(
                                      conversion->definitions, id, (uint32_t)(window >> 32),
                                      (uint32_t)window, OTF2_RMA_WIN_FLAG_NONE));
    }
}
