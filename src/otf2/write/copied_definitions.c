#include "otf2/write/copied_definitions.h"

#include "otf2/archive/contents.h"
#include "otf2/archive/cut_notes.h"
#include "otf2/archive/definition_file.h"
#include "otf2/archive/library.h"

#include <string.h>
#include <sys/stat.h>

enum { CONTEXT_REGION = 1, CONTEXT_PARENT = 3, LOCATION_EVENTS = 3, PROPERTY_NAME = 1 };
enum { HANDLE_FLAGS = 4 };
enum { CLOCK_RESOLUTION, CLOCK_START, CLOCK_LENGTH, CLOCK_DATE };

static uint32_t define_string(struct copied_definitions *copy, const char *text) {
    uint32_t id = copy->numbering.counts[ID_STRING]++;
    const union definition_field fields[] = {{.u32 = id}, {.borrowed = text}};
    definition_list_add(&copy->list, DEFINES_String, fields);
    return id;
}

static void define_placeholder(struct copied_definitions *copy) {
    if (copy->placeholder_defined)
        return;
    copy->placeholder_defined = true;
    uint32_t name = define_string(copy, "(undefined region)");
    const union definition_field region[] = {{.u32 = copy->placeholder},
                                             {.u32 = name},
                                             {.u32 = name},
                                             {.u32 = NONE},
                                             {.u8 = OTF2_REGION_ROLE_UNKNOWN},
                                             {.u8 = OTF2_PARADIGM_UNKNOWN},
                                             {.u32 = OTF2_REGION_FLAG_NONE},
                                             {.u32 = NONE},
                                             {.u32 = 0},
                                             {.u32 = 0}};
    definition_list_add(&copy->list, DEFINES_Region, region);
}

static void find_regions(struct copied_definitions *copy, const struct archive *source) {
    copy->placeholder = copy->numbering.counts[ID_REGION];
    copy->region_ids = memory_new(source->definitions.regions.count, sizeof *copy->region_ids);
    for (size_t region = 0; region < source->definitions.regions.count; region++)
        copy->region_ids[region] = copy->placeholder;
    array_each(raw, &source->catalog.regions) {
        uint32_t *id = &copy->region_ids[map_index(&source->region_by_id, raw->id)];
        *id = SMALLER(*id, renumbered(&copy->numbering, ID_REGION, raw->id));
    }
}

static void find_contexts(struct copied_definitions *copy) {
    bool needs_placeholder = false;
    array_each(context, &copy->list) {
        if (context->kind != DEFINES_CallingContext || context->dropped)
            continue;
        uint32_t *region = &context->fields[CONTEXT_REGION].u32;
        if (*region == NONE) {
            *region = copy->placeholder;
            needs_placeholder = true;
        }
        map_add(&copy->contexts, map_pair(context->fields[CONTEXT_PARENT].u32, *region),
                context->fields[0].u32);
    }
    if (needs_placeholder)
        define_placeholder(copy);
}

/* The new archive gets notes of its own, for what its selection holds. */
static void drop_notes(struct copied_definitions *copy, const struct archive *source) {
    array_each(property, &copy->list) {
        if (property->kind != DEFINES_LocationProperty)
            continue;
        const char *name = catalog_string(&source->catalog, property->fields[PROPERTY_NAME].u32);
        property->dropped |= strcmp(name, LOSS_PROPERTY) == 0 ||
                             strcmp(name, RECORDED_DAMAGE_NOTE) == 0 ||
                             strncmp(name, CUT_NOTE_PREFIX, strlen(CUT_NOTE_PREFIX)) == 0;
    }
}

bool copied_definitions_read(struct copied_definitions *copy, const struct archive *source,
                             OTF2_Reader *reader, struct error *error) {
    pthread_mutex_init(&copy->lock, NULL);
    const char *path = source->anchor.definitions;
    struct stat status = {0};
    bool success = check_file_is_intact(path, error);
    /* libotf2 may repeat records for ever. No file holds more than one in two bytes. */
    if (success && (stat(path, &status) != 0 ||
                    !definition_list_read(&copy->list, reader, (uint64_t)status.st_size / 2)))
        success = fail(error, "%s: corrupt definitions (%s)", path, library_complaint());
    if (!success)
        return false;
    copy->source_size = (uint64_t)status.st_size;
    drop_notes(copy, source);
    renumber(&copy->list, &copy->numbering);
    find_regions(copy, source);
    find_contexts(copy);
    return true;
}

void copied_definitions_free(struct copied_definitions *copy) {
    definition_list_free(&copy->list);
    numbering_free(&copy->numbering);
    map_free(&copy->contexts);
    map_free(&copy->open_handles);
    free(copy->region_ids);
}

uint32_t copied_region(struct copied_definitions *copy, uint32_t region) {
    if (copy->region_ids[region] == copy->placeholder) {
        pthread_mutex_lock(&copy->lock);
        define_placeholder(copy);
        pthread_mutex_unlock(&copy->lock);
    }
    return copy->region_ids[region];
}

uint32_t copied_context(struct copied_definitions *copy, uint32_t parent, uint32_t region) {
    uint32_t region_id = copied_region(copy, region);
    uint64_t key = map_pair(parent, region_id);
    pthread_mutex_lock(&copy->lock);
    uint32_t id = map_index(&copy->contexts, key);
    if (id == NONE) {
        id = copy->numbering.counts[ID_CONTEXT]++;
        map_put(&copy->contexts, key, id);
        const union definition_field fields[] = {
            {.u32 = id}, {.u32 = region_id}, {.u32 = NONE}, {.u32 = parent}};
        definition_list_add(&copy->list, DEFINES_CallingContext, fields);
    }
    pthread_mutex_unlock(&copy->lock);
    return id;
}

void copied_handle_is_open(struct copied_definitions *copy, struct handle_state state) {
    uint32_t id = renumbered(&copy->numbering, ID_FILE_HANDLE, state.handle);
    const union definition_field fields[] = {
        {.u32 = id}, {.u8 = state.access_mode}, {.u32 = state.status_flags}};
    pthread_mutex_lock(&copy->lock);
    if (id != NONE && map_add(&copy->open_handles, id, 0))
        definition_list_add(&copy->list, DEFINES_IoPreCreatedHandleState, fields);
    pthread_mutex_unlock(&copy->lock);
}

void copied_definitions_add_note(struct copied_definitions *copy, uint64_t location,
                                 const char *name, const char *text) {
    pthread_mutex_lock(&copy->lock);
    uint32_t name_id = define_string(copy, name);
    uint32_t text_id = define_string(copy, text);
    const union definition_field fields[] = {{.u64 = location},
                                             {.u32 = name_id},
                                             {.u8 = OTF2_TYPE_STRING},
                                             {.value.stringRef = text_id}};
    definition_list_add(&copy->list, DEFINES_LocationProperty, fields);
    pthread_mutex_unlock(&copy->lock);
}

uint64_t copied_definitions_chunk_size(const struct copied_definitions *copy) {
    enum { LONGEST_ITEM = 9, ROOM_FOR_THE_REST = 4096 };
    uint64_t size = OTF2_CHUNK_SIZE_MIN;
    array_each(definition, &copy->list)
        size = LARGER(size, definition->list_length * LONGEST_ITEM + ROOM_FOR_THE_REST);
    return size;
}

static void set_clock(union definition_field *clock, struct range span) {
    const uint128 nanoseconds = 1000000000;
    uint64_t start = clock[CLOCK_START].u64;
    uint64_t per_second = LARGER(clock[CLOCK_RESOLUTION].u64, 1);
    if (clock[CLOCK_DATE].u64 != OTF2_UNDEFINED_TIMESTAMP) {
        if (span.begin >= start)
            clock[CLOCK_DATE].u64 += (uint64_t)((span.begin - start) * nanoseconds / per_second);
        else
            clock[CLOCK_DATE].u64 -= (uint64_t)((start - span.begin) * nanoseconds / per_second);
    }
    clock[CLOCK_START].u64 = span.begin;
    clock[CLOCK_LENGTH].u64 = range_length(span);
}

OTF2_ErrorCode copied_definitions_write(struct copied_definitions *copy,
                                        const struct archive *source, const uint64_t *events,
                                        const struct range *span, OTF2_GlobalDefWriter *writer) {
    definition_list_sort(&copy->list);
    array_each(definition, &copy->list) {
        if (definition->kind == DEFINES_ClockProperties && span) {
            set_clock(definition->fields, *span);
        } else if (definition->kind == DEFINES_Location) {
            uint32_t lane = map_index(&source->lane_by_location, definition->fields[0].u64);
            definition->fields[LOCATION_EVENTS].u64 = lane == NONE ? 0 : events[lane];
        } else if (definition->kind == DEFINES_IoHandle &&
                   map_index(&copy->open_handles, definition->fields[0].u32) != NONE) {
            definition->fields[HANDLE_FLAGS].u32 |= OTF2_IO_HANDLE_FLAG_PRE_CREATED;
        }
        OTF2_ErrorCode code =
            definition->dropped ? OTF2_SUCCESS : definition_write(writer, definition);
        if (code != OTF2_SUCCESS)
            return code;
    }
    return OTF2_SUCCESS;
}
