#include "tests/support/reference/reference_definitions.h"

#include "tests/support/check.h"

#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name, which has no C header. */
char *__cxa_demangle(const char *mangled, char *out, size_t *length, int *status);

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text) {
    struct reference_definitions *definitions = data;
    map_add(&definitions->string_by_id, id, definitions->reference->strings.count);
    array_push(&definitions->reference->strings, string_copy(text));
    return OTF2_CALLBACK_SUCCESS;
}

/* Empty if it is not defined. */
static const char *reference_string(const struct reference_definitions *definitions, uint64_t id) {
    uint32_t index = map_index(&definitions->string_by_id, id);
    return index == NONE ? "" : definitions->reference->strings.items[index];
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent) {
    struct reference_definitions *definitions = data;
    map_add(&definitions->name_by_node, id, map_pair(name, class_name));
    map_add(&definitions->parent_by_node, id, parent);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t last_line) {
    (void)canonical, (void)description, (void)role, (void)paradigm, (void)flags, (void)file;
    (void)line, (void)last_line;
    /* The string may be defined later. */
    map_add(&((struct reference_definitions *)data)->name_by_region, id, name);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent) {
    (void)source;
    map_add(&((struct reference_definitions *)data)->context_by_id, id, map_pair(region, parent));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator) {
    (void)name;
    struct reference_definitions *definitions = data;
    map_add(&definitions->node_by_process, id, node);
    if (type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR && creator != NONE)
        map_add(&definitions->creator_by_process, id, creator);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef process) {
    (void)name, (void)events;
    struct reference_definitions *definitions = data;
    struct reference_location location = {.id = id,
                                          .process = process,
                                          .rank = NONE,
                                          .is_gpu = type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                                          .is_metric = type == OTF2_LOCATION_TYPE_METRIC};
    if (map_add(&definitions->lane_by_location, id, definitions->reference->lanes.count))
        array_push(&definitions->reference->lanes, (struct reference_lane){.location = location});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t size, const uint64_t *members) {
    (void)name, (void)flags;
    struct reference_definitions *definitions = data;
    location_list *list = NULL;
    if (paradigm == OTF2_PARADIGM_MPI && type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        list = &definitions->universe;
        list->count = 0;
    } else if (type == OTF2_GROUP_TYPE_COMM_GROUP) {
        map_put(&definitions->group_by_id, id, definitions->groups.count);
        array_push(&definitions->groups, (location_list){0});
        list = array_last(&definitions->groups);
    }
    for (uint32_t i = 0; list && i < size; i++)
        array_push(list, members[i]);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags) {
    (void)parent, (void)flags;
    struct reference_definitions *definitions = data;
    uint32_t index = map_index(&definitions->group_by_id, group);
    map_add(&definitions->group_by_communicator, id, index);
    const char *text = reference_string(definitions, name);
    if (map_add(&definitions->name_by_communicator, id, definitions->reference->strings.count)) {
        char *copy = *text ? string_copy(text) : string_format("comm %u", id);
        array_push(&definitions->reference->strings, copy);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t intern_name(struct reference *reference, const char *text) {
    char *name = strncmp(text, "_Z", 2) == 0 ? __cxa_demangle(text, NULL, NULL, NULL) : NULL;
    name = name ? name : string_copy(text);
    for (uint32_t i = 0; i < reference->names.count; i++) {
        if (strcmp(reference->names.items[i], name) == 0) {
            free(name);
            return i;
        }
    }
    array_push(&reference->names, name);
    return (uint32_t)reference->names.count - 1;
}

static void name_regions(struct reference_definitions *definitions) {
    struct map *regions = &definitions->name_by_region;
    for (size_t i = 0; i < regions->capacity; i++) {
        struct map_slot *slot = &regions->slots[i];
        if (!slot->value_plus_one)
            continue;
        const char *text = reference_string(definitions, slot->value_plus_one - 1);
        slot->value_plus_one = intern_name(definitions->reference, text) + 1;
    }
}

static void give_next_rank(struct reference *reference, uint32_t process) {
    array_each(lane, &reference->lanes)
        if (lane->location.process == process)
            lane->location.rank = reference->ranks;
    reference->ranks++;
}

static void number_ranks(struct reference_definitions *definitions) {
    struct reference *reference = definitions->reference;
    array_each(lane, &reference->lanes) {
        uint32_t creator = map_index(&definitions->creator_by_process, lane->location.process);
        lane->location.process = creator == NONE ? lane->location.process : creator;
    }
    array_each(member, &definitions->universe) {
        uint32_t lane = map_index(&definitions->lane_by_location, *member);
        check(lane < reference->lanes.count);
        give_next_rank(reference, reference->lanes.items[lane].location.process);
    }
    for (;;) {
        uint64_t lowest = UINT64_MAX;
        array_each(lane, &reference->lanes)
            if (lane->location.rank == NONE)
                lowest = SMALLER(lowest, lane->location.process);
        if (lowest == UINT64_MAX)
            return;
        give_next_rank(reference, (uint32_t)lowest);
    }
}

/* The nearest system tree node of class "node", else the topmost. */
static const char *host_of(const struct reference_definitions *definitions, uint32_t process) {
    const char *host = "unknown node";
    for (uint32_t node = map_index(&definitions->node_by_process, process);
         map_get(&definitions->name_by_node, node) != MAP_ABSENT;
         node = map_index(&definitions->parent_by_node, node)) {
        uint64_t names = map_get(&definitions->name_by_node, node);
        host = reference_string(definitions, names >> 32);
        if (strcmp(reference_string(definitions, (uint32_t)names), "node") == 0)
            break;
    }
    return host;
}

void reference_definitions_read(struct reference_definitions *definitions, OTF2_Reader *reader) {
    OTF2_GlobalDefReader *global = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, global, callbacks, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    check_equal(OTF2_Reader_ReadAllGlobalDefinitions(reader, global, &count), OTF2_SUCCESS);
    name_regions(definitions);
    number_ranks(definitions);
    array_each(lane, &definitions->reference->lanes)
        lane->location.node = host_of(definitions, lane->location.process);
}

void reference_definitions_free(struct reference_definitions *definitions) {
    array_each(group, &definitions->groups)
        array_free(group);
    array_free(&definitions->groups);
    array_free(&definitions->universe);
    map_free(&definitions->string_by_id);
    map_free(&definitions->name_by_region);
    map_free(&definitions->context_by_id);
    map_free(&definitions->creator_by_process);
    map_free(&definitions->node_by_process);
    map_free(&definitions->name_by_node);
    map_free(&definitions->parent_by_node);
    map_free(&definitions->name_by_communicator);
    map_free(&definitions->lane_by_location);
    map_free(&definitions->group_by_id);
    map_free(&definitions->group_by_communicator);
}

uint32_t reference_peer(const struct reference_definitions *definitions, uint32_t communicator,
                        uint32_t member) {
    uint32_t index = map_index(&definitions->group_by_communicator, communicator);
    check(index < definitions->groups.count);
    const location_list *group = &definitions->groups.items[index];
    return member < group->count ? (uint32_t)group->items[member] : NONE;
}
