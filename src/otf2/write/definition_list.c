#include "otf2/write/definition_list.h"

#include <string.h>

/* Old archives have records that libotf2 now advises against writing. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Each sort of field is its C type, its member of the union, and what it holds. */
#define U8 (uint8_t, u8, HOLDS_NUMBER)
#define U32 (uint32_t, u32, HOLDS_NUMBER)
#define U64 (uint64_t, u64, HOLDS_NUMBER)
#define I64 (int64_t, i64, HOLDS_NUMBER)
#define TEXT (const char *, borrowed, HOLDS_TEXT)
#define VALUE (OTF2_AttributeValue, value, HOLDS_VALUE)
#define SHORT_COUNT (uint8_t, u8, HOLDS_SHORT_COUNT)
#define LONG_COUNT (uint32_t, u32, HOLDS_LONG_COUNT)
#define BYTES (const uint8_t *, borrowed, HOLDS_BYTES)
#define WORDS (const uint32_t *, borrowed, HOLDS_WORDS)
#define VALUES (const OTF2_AttributeValue *, borrowed, HOLDS_VALUES)
#define GROUP_MEMBERS (const uint64_t *, borrowed, HOLDS_GROUP_MEMBERS)
#define METRIC_MEMBERS (const uint32_t *, borrowed, HOLDS_METRIC_MEMBERS)
#define DIMENSIONS (const uint32_t *, borrowed, HOLDS_DIMENSIONS)
#define LOCATION (uint64_t, u64, ID_LOCATION)
#define STRING (uint32_t, u32, ID_STRING)
#define ID(space) (uint32_t, u32, ID_##space)

/* Applies `use` to each field, with commas between. Fields are numbered from the last. */
#define UNPACK(...) __VA_ARGS__
#define APPLY(use, ...) use(__VA_ARGS__)
#define EACH_1(use, field) APPLY(use, 1, UNPACK field)
#define EACH_2(use, field, ...) APPLY(use, 2, UNPACK field), EACH_1(use, __VA_ARGS__)
#define EACH_3(use, field, ...) APPLY(use, 3, UNPACK field), EACH_2(use, __VA_ARGS__)
#define EACH_4(use, field, ...) APPLY(use, 4, UNPACK field), EACH_3(use, __VA_ARGS__)
#define EACH_5(use, field, ...) APPLY(use, 5, UNPACK field), EACH_4(use, __VA_ARGS__)
#define EACH_6(use, field, ...) APPLY(use, 6, UNPACK field), EACH_5(use, __VA_ARGS__)
#define EACH_7(use, field, ...) APPLY(use, 7, UNPACK field), EACH_6(use, __VA_ARGS__)
#define EACH_8(use, field, ...) APPLY(use, 8, UNPACK field), EACH_7(use, __VA_ARGS__)
#define EACH_9(use, field, ...) APPLY(use, 9, UNPACK field), EACH_8(use, __VA_ARGS__)
#define EACH_10(use, field, ...) APPLY(use, 10, UNPACK field), EACH_9(use, __VA_ARGS__)
#define ELEVENTH(a, b, c, d, e, f, g, h, i, j, eleventh, ...) eleventh
#define FIELD_COUNT(...) ELEVENTH(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define PASTE(a, b) a##b
#define EACH_OF(count) PASTE(EACH_, count)
#define EACH(use, ...) EACH_OF(FIELD_COUNT(__VA_ARGS__))(use, __VA_ARGS__)

#define AS_HOLDS(n, type, member, holds) holds
#define AS_PARAMETER(n, type, member, holds) type field_##n
#define AS_FIELD(n, type, member, holds)                                                           \
    { .member = field_##n }
#define AS_ARGUMENT(n, type, member, holds) end[-(n)].member

#define SHAPE(name, has_id, ...) {has_id, FIELD_COUNT(__VA_ARGS__), {EACH(AS_HOLDS, __VA_ARGS__)}},
const struct definition_shape definition_shapes[] = {DEFINITION_KINDS(SHAPE)};

#define READ_AND_WRITE(name, has_id, ...)                                                          \
    static OTF2_CallbackCode read_##name(void *list, EACH(AS_PARAMETER, __VA_ARGS__)) {            \
        const union definition_field fields[DEFINITION_MAX_FIELDS] = {                             \
            EACH(AS_FIELD, __VA_ARGS__)};                                                          \
        definition_list_add(list, DEFINES_##name, fields);                                         \
        return OTF2_CALLBACK_SUCCESS;                                                              \
    }                                                                                              \
    static OTF2_ErrorCode write_##name(OTF2_GlobalDefWriter *writer,                               \
                                       const union definition_field *end) {                        \
        return OTF2_GlobalDefWriter_Write##name(writer, EACH(AS_ARGUMENT, __VA_ARGS__));           \
    }
DEFINITION_KINDS(READ_AND_WRITE)

OTF2_ErrorCode definition_write(OTF2_GlobalDefWriter *writer, const struct definition *definition) {
#define WRITER(name, ...) write_##name,
    typedef OTF2_ErrorCode write_function(OTF2_GlobalDefWriter *, const union definition_field *);
    static write_function *const writers[] = {DEFINITION_KINDS(WRITER)};
    size_t count = definition_shapes[definition->kind].field_count;
    return writers[definition->kind](writer, definition->fields + count);
}

bool definition_list_read(definition_list *list, OTF2_Reader *reader, uint64_t limit) {
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    if (!definitions)
        return false;
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
#define REGISTER(name, ...)                                                                        \
    OTF2_GlobalDefReaderCallbacks_Set##name##Callback(callbacks, read_##name);
    DEFINITION_KINDS(REGISTER)
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, list);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    return OTF2_Reader_ReadGlobalDefinitions(reader, definitions, limit, &count) == OTF2_SUCCESS &&
           count < limit;
}

/* 0 if the field is not a list. */
static size_t item_size(unsigned holds) {
    static const uint8_t sizes[] = {[HOLDS_BYTES] = sizeof(uint8_t),
                                    [HOLDS_WORDS] = sizeof(uint32_t),
                                    [HOLDS_VALUES] = sizeof(OTF2_AttributeValue),
                                    [HOLDS_GROUP_MEMBERS] = sizeof(uint64_t),
                                    [HOLDS_METRIC_MEMBERS] = sizeof(uint32_t),
                                    [HOLDS_DIMENSIONS] = sizeof(uint32_t)};
    return holds < COUNT_OF(sizes) ? sizes[holds] : 0;
}

void definition_list_add(definition_list *list, enum definition_kind kind,
                         const union definition_field *fields) {
    const struct definition_shape *shape = &definition_shapes[kind];
    struct definition definition = {.kind = kind, .number = list->count};
    for (size_t i = 0; i < shape->field_count; i++) {
        union definition_field *field = &definition.fields[i];
        unsigned holds = shape->holds[i];
        *field = fields[i];
        if (holds == HOLDS_SHORT_COUNT) {
            definition.list_length = field->u8;
        } else if (holds == HOLDS_LONG_COUNT) {
            definition.list_length = field->u32;
        } else if (holds == HOLDS_TEXT) {
            definition.list_length = strlen(field->borrowed);
            field->list = string_copy(field->borrowed);
        } else if (item_size(holds) > 0) {
            field->list = memory_copy(field->borrowed, definition.list_length, item_size(holds));
        }
    }
    array_push(list, definition);
}

void definition_list_free(definition_list *list) {
    array_each(definition, list) {
        const struct definition_shape *shape = &definition_shapes[definition->kind];
        for (size_t i = 0; i < shape->field_count; i++)
            if (shape->holds[i] == HOLDS_TEXT || item_size(shape->holds[i]) > 0)
                free(definition->fields[i].list);
    }
    array_free(list);
}
