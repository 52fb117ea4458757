#include "otf2/write/renumber.h"

#include "otf2/definitions/interpret.h"

#include <string.h>

enum { GROUP_TYPE = 2, GROUP_PARADIGM = 3, GROUP_MEMBERS = 6, PARADIGMS = 256 };
enum { LOCATION_OWNER = 4, INSTANCE_SCOPE_TYPE = 3, INSTANCE_SCOPE = 4 };

/* Kinds that share their ids stay in the source's order. */
static enum definition_kind stage_of(const struct definition *definition) {
    switch (definition->kind) {
    case DEFINES_MetricInstance:
        return DEFINES_MetricClass;
    case DEFINES_InterComm:
        return DEFINES_Comm;
    case DEFINES_IoDirectory:
        return DEFINES_IoRegularFile;
    default:
        return definition->kind;
    }
}

static int compare_definitions(const void *left, const void *right) {
    const struct definition *a = left;
    const struct definition *b = right;
    if (stage_of(a) != stage_of(b))
        return COMPARE(stage_of(a), stage_of(b));
    /* Without MPI, the order of these ids is the order of the ranks. */
    if (a->kind == DEFINES_LocationGroup && a->fields[0].u32 != b->fields[0].u32)
        return COMPARE(a->fields[0].u32, b->fields[0].u32);
    return COMPARE(a->number, b->number);
}

void definition_list_sort(definition_list *list) {
    array_sort(list, compare_definitions);
}

static bool is_universe(const struct definition *definition) {
    return definition->kind == DEFINES_Group &&
           group_is_universe(&(struct raw_group){.type = definition->fields[GROUP_TYPE].u8});
}

static bool fits_communicator(const struct definition *definition) {
    return definition->kind == DEFINES_Group &&
           (definition->fields[GROUP_TYPE].u8 == OTF2_GROUP_TYPE_COMM_GROUP ||
            definition->fields[GROUP_TYPE].u8 == OTF2_GROUP_TYPE_COMM_SELF);
}

static bool same_members(const struct definition *a, const struct definition *b) {
    return a->list_length == b->list_length &&
           memcmp(a->fields[GROUP_MEMBERS].list, b->fields[GROUP_MEMBERS].list,
                  a->list_length * sizeof(uint64_t)) == 0;
}

/* A paradigm may have one list of its locations. Producers write empty and repeated ones too. */
static void drop_spare_universes(definition_list *list) {
    struct definition *latest[PARADIGMS] = {0};
    array_each(group, list) {
        if (!is_universe(group))
            continue;
        struct definition **before = &latest[group->fields[GROUP_PARADIGM].u8];
        if (*before && (*before)->list_length == 0) { /* It must precede the groups that use it. */
            struct definition empty = **before;
            memcpy((*before)->fields, group->fields, sizeof group->fields);
            (*before)->list_length = group->list_length;
            *group = empty;
        }
        if (*before && (group->list_length == 0 || same_members(group, *before)))
            group->dropped = true;
        else
            *before = group;
    }
}

/* Locations whose processes are not defined would otherwise all fall into one rank. */
static void define_missing_processes(definition_list *list) {
    struct map defined = {0};
    array_each(definition, list)
        if (definition->kind == DEFINES_LocationGroup)
            map_add(&defined, definition->fields[0].u32, 0);
    for (size_t i = 0, count = list->count; i < count; i++) {
        uint32_t owner = list->items[i].fields[LOCATION_OWNER].u32;
        if (list->items[i].kind != DEFINES_Location || !map_add(&defined, owner, 0))
            continue;
        const union definition_field fields[] = {{.u32 = owner},
                                                 {.u32 = NONE},
                                                 {.u8 = OTF2_LOCATION_GROUP_TYPE_PROCESS},
                                                 {.u32 = NONE},
                                                 {.u32 = NONE}};
        definition_list_add(list, DEFINES_LocationGroup, fields);
    }
    map_free(&defined);
}

/* Of definitions with one id the first counts, but every group does: see
 * otf2/definitions/communicators.c. */
static void give_id(struct numbering *numbering, struct definition *definition) {
    unsigned space = definition_shapes[definition->kind].holds[0];
    union definition_field *id = &definition->fields[0];
    bool is_new = map_add(&numbering->new_ids[space], space == ID_LOCATION ? id->u64 : id->u32,
                          numbering->counts[space]);
    definition->dropped = !is_new && space != ID_GROUP;
    if (!definition->dropped && space != ID_LOCATION)
        id->u32 = numbering->counts[space]++;
}

/* Gives groups their ids, and communicators the latest fitting group before them, or else the
 * first. The list is still in the source's order. */
static void renumber_groups(definition_list *list, struct numbering *numbering) {
    struct map fitting = {0};
    uint32_t next_id = 0;
    array_each(group, list) {
        if (fits_communicator(group))
            map_add(&fitting, group->fields[0].u32, next_id);
        next_id += group->kind == DEFINES_Group && !group->dropped;
    }
    ARRAY(uint32_t *) unfitting = {0};
    array_each(definition, list) {
        if (fits_communicator(definition))
            map_put(&fitting, definition->fields[0].u32, numbering->counts[ID_GROUP]);
        if (definition->kind == DEFINES_Group && !definition->dropped)
            give_id(numbering, definition);
        const struct definition_shape *shape = &definition_shapes[definition->kind];
        for (size_t i = 1; i < shape->field_count; i++) {
            uint32_t *group = &definition->fields[i].u32;
            if (shape->holds[i] != ID_GROUP)
                continue;
            if (map_index(&fitting, *group) == NONE)
                array_push(&unfitting, group);
            else
                *group = map_index(&fitting, *group);
        }
    }
    array_each(group, &unfitting)
        **group = renumbered(numbering, ID_GROUP, **group);
    array_free(&unfitting);
    map_free(&fitting);
}

void renumber_value(const struct numbering *numbering, OTF2_Type type, OTF2_AttributeValue *value) {
    unsigned space = (unsigned)type - OTF2_TYPE_STRING;
    if (space < ID_TYPES && space != ID_LOCATION)
        value->uint32 = renumbered(numbering, space, value->uint32);
}

static void renumber_members(const struct numbering *numbering, struct definition *group) {
    static const uint8_t spaces[] = {[OTF2_GROUP_TYPE_REGIONS] = ID_REGION,
                                     [OTF2_GROUP_TYPE_METRIC] = ID_METRIC_MEMBER,
                                     [GROUP_TYPE_COMM_LOCATION_GROUPS] = ID_LOCATION_GROUP};
    uint8_t type = group->fields[GROUP_TYPE].u8;
    uint64_t *members = group->fields[GROUP_MEMBERS].list;
    for (size_t i = 0; type < COUNT_OF(spaces) && spaces[type] && i < group->list_length; i++)
        members[i] = renumbered(numbering, spaces[type], members[i]);
}

static void renumber_scope(const struct numbering *numbering, struct definition *instance) {
    static const uint8_t spaces[] = {[OTF2_SCOPE_LOCATION_GROUP] = ID_LOCATION_GROUP,
                                     [OTF2_SCOPE_SYSTEM_TREE_NODE] = ID_NODE,
                                     [OTF2_SCOPE_GROUP] = ID_GROUP};
    uint8_t type = instance->fields[INSTANCE_SCOPE_TYPE].u8;
    uint64_t *scope = &instance->fields[INSTANCE_SCOPE].u64;
    if (type != OTF2_SCOPE_LOCATION && type < COUNT_OF(spaces))
        *scope = renumbered(numbering, spaces[type], *scope);
}

static void renumber_field(const struct numbering *numbering, struct definition *definition,
                           size_t index) {
    unsigned holds = definition_shapes[definition->kind].holds[index];
    union definition_field *field = &definition->fields[index];
    if (holds < ID_SPACES && holds != ID_LOCATION && holds != ID_GROUP) {
        field->u32 = renumbered(numbering, holds, field->u32);
    } else if (holds == HOLDS_VALUE) {
        renumber_value(numbering, field[-1].u8, &field->value);
    } else if (holds == HOLDS_VALUES) {
        const OTF2_Type *types = field[-1].list;
        OTF2_AttributeValue *values = field->list;
        for (size_t i = 0; i < definition->list_length; i++)
            renumber_value(numbering, types[i], &values[i]);
    } else if (holds == HOLDS_METRIC_MEMBERS || holds == HOLDS_DIMENSIONS) {
        unsigned space = holds == HOLDS_DIMENSIONS ? ID_DIMENSION : ID_METRIC_MEMBER;
        uint32_t *ids = field->list;
        for (size_t i = 0; i < definition->list_length; i++)
            ids[i] = renumbered(numbering, space, ids[i]);
    } else if (holds == HOLDS_GROUP_MEMBERS) {
        renumber_members(numbering, definition);
    }
}

void renumber(definition_list *list, struct numbering *numbering) {
    define_missing_processes(list);
    drop_spare_universes(list);
    renumber_groups(list, numbering);
    definition_list_sort(list);
    array_each(definition, list)
        if (definition_shapes[definition->kind].has_id && definition->kind != DEFINES_Group)
            give_id(numbering, definition);
    array_each(definition, list) {
        const struct definition_shape *shape = &definition_shapes[definition->kind];
        for (size_t i = shape->has_id; i < shape->field_count; i++)
            renumber_field(numbering, definition, i);
        if (definition->kind == DEFINES_MetricInstance)
            renumber_scope(numbering, definition);
        bool describes_nothing = !shape->has_id && shape->holds[0] < ID_SPACES &&
                                 shape->holds[0] != ID_LOCATION &&
                                 definition->fields[0].u32 == NONE;
        definition->dropped |= describes_nothing;
    }
}

void numbering_free(struct numbering *numbering) {
    for (size_t space = 0; space < ID_SPACES; space++)
        map_free(&numbering->new_ids[space]);
}
