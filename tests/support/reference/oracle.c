#include "tests/support/reference/oracle.h"

#include "tests/support/check.h"
#include "tests/support/writers/records.h"

#include <inttypes.h>
#include <unistd.h>

struct listener {
    oracle_handler *handle;
    void *context;
    ARRAY(uint64_t) fields;
    ARRAY(struct attribute) attributes;
};

static uint64_t bits_of(OTF2_Type type, OTF2_AttributeValue value) {
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return value.uint8;
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return value.uint16;
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_DOUBLE:
    case OTF2_TYPE_LOCATION:
        return value.uint64;
    default:
        return value.uint32;
    }
}

static OTF2_CallbackCode hand_over(struct listener *listener, const char *name, uint64_t time,
                                   const OTF2_AttributeList *list, const uint64_t *fields,
                                   size_t field_count) {
    listener->attributes.count = 0;
    for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements(list); i++) {
        struct attribute attribute = {0};
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(list, i, &attribute.id, &attribute.type, &value);
        attribute.value = bits_of(attribute.type, value);
        array_push(&listener->attributes, attribute);
    }
    struct oracle_event event = {
        name, time, fields, field_count, listener->attributes.items, listener->attributes.count};
    listener->handle(listener->context, &event);
    return OTF2_CALLBACK_SUCCESS;
}

#define COMMON_PARAMETERS                                                                          \
    OTF2_LocationRef location __attribute__((unused)), OTF2_TimeStamp time,                        \
        uint64_t number __attribute__((unused)), void *data, OTF2_AttributeList *list

#define CALLBACK(name, parameters, count, ...)                                                     \
    static OTF2_CallbackCode on_##name parameters {                                                \
        const uint64_t fields[] = {__VA_ARGS__};                                                   \
        return hand_over(data, #name, time, list, fields, count);                                  \
    }
#define ON0(name) CALLBACK(name, (COMMON_PARAMETERS), 0, 0)
#define ON1(name, A) CALLBACK(name, (COMMON_PARAMETERS, A a), 1, (uint64_t)a)
#define ON2(name, A, B) CALLBACK(name, (COMMON_PARAMETERS, A a, B b), 2, a, (uint64_t)b)
#define ON3(name, A, B, C) CALLBACK(name, (COMMON_PARAMETERS, A a, B b, C c), 3, a, b, c)
#define ON4(name, A, B, C, D)                                                                      \
    CALLBACK(name, (COMMON_PARAMETERS, A a, B b, C c, D d), 4, a, (uint64_t)b, c, d)
#define ON5(name, A, B, C, D, E)                                                                   \
    CALLBACK(name, (COMMON_PARAMETERS, A a, B b, C c, D d, E e), 5, a, b, c, d, e)
#define ON6(name, A, B, C, D, E, F)                                                                \
    CALLBACK(name, (COMMON_PARAMETERS, A a, B b, C c, D d, E e, F f), 6, a, b, c, d, e, f)

EACH_PLAIN_RECORD(ON0, ON1, ON2, ON3, ON4, ON5, ON6)
ON1(BufferFlush, uint64_t)

static OTF2_CallbackCode on_Unknown(COMMON_PARAMETERS) {
    return hand_over(data, NULL, time, list, NULL, 0);
}

static void start_list(struct listener *listener, uint32_t owner, uint32_t count) {
    listener->fields.count = 0;
    array_push(&listener->fields, owner);
    array_push(&listener->fields, count);
}

static OTF2_CallbackCode on_Metric(COMMON_PARAMETERS, OTF2_MetricRef metric, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values) {
    struct listener *listener = data;
    start_list(listener, metric, count);
    for (size_t i = 0; i < count; i++) {
        array_push(&listener->fields, types[i]);
        array_push(&listener->fields, values[i].unsigned_int);
    }
    return hand_over(data, "Metric", time, list, listener->fields.items, listener->fields.count);
}

static OTF2_CallbackCode on_ProgramBegin(COMMON_PARAMETERS, OTF2_StringRef name, uint32_t count,
                                         const OTF2_StringRef *arguments) {
    struct listener *listener = data;
    start_list(listener, name, count);
    for (size_t i = 0; i < count; i++)
        array_push(&listener->fields, arguments[i]);
    return hand_over(data, "ProgramBegin", time, list, listener->fields.items,
                     listener->fields.count);
}

#define SET0(name) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
#define SET(name, ...) SET0(name)

static void listen_to(OTF2_Reader *reader, OTF2_EvtReader *events, struct listener *listener) {
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    EACH_PLAIN_RECORD(SET0, SET, SET, SET, SET, SET, SET)
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_BufferFlush);
    OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks, on_Unknown);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_Metric);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_ProgramBegin);
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, listener);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
}

/* Asked for a file that is not there, libotf2 complains and leaks. */
static bool has_file(const char *anchor, uint64_t location, const char *extension) {
    int stem = (int)(strlen(anchor) - strlen(".otf2"));
    char *path = string_format("%.*s/%" PRIu64 ".%s", stem, anchor, location, extension);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

bool oracle_read(OTF2_Reader *reader, const char *anchor, uint64_t location, oracle_handler *handle,
                 void *context) {
    if (!has_file(anchor, location, "evt"))
        return false;
    uint64_t count = 0;
    OTF2_Reader_SelectLocation(reader, location);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location);
    check(events);
    if (has_file(anchor, location, "def")) {
        OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, location);
        check_equal(OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count), OTF2_SUCCESS);
        OTF2_Reader_CloseDefReader(reader, definitions);
    }
    struct listener listener = {.handle = handle, .context = context};
    listen_to(reader, events, &listener);
    check_equal(OTF2_Reader_ReadAllLocalEvents(reader, events, &count), OTF2_SUCCESS);
    OTF2_Reader_CloseEvtReader(reader, events);
    array_free(&listener.fields);
    array_free(&listener.attributes);
    return true;
}

OTF2_Reader *oracle_open(const char *anchor) {
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    check(reader);
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    return reader;
}
