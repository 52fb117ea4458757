#include "otf2/write/record_writer.h"

/* Old archives have records that libotf2 now advises against writing. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define FIELDS_0
#define FIELDS_1 , fields[0]
#define FIELDS_2 FIELDS_1, fields[1]
#define FIELDS_3 FIELDS_2, fields[2]
#define FIELDS_4 FIELDS_3, fields[3]
#define FIELDS_5 FIELDS_4, fields[4]
#define FIELDS_6 FIELDS_5, fields[5]

/* Each field was decoded at the width of its argument, so narrowing it again loses nothing. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#define WRITE_FUNCTION(id, name, count)                                                            \
    static OTF2_ErrorCode write_##name(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,     \
                                       ticks time, const uint64_t *fields) {                       \
        (void)fields;                                                                              \
        return OTF2_EvtWriter_##name(writer, attributes, time FIELDS_##count);                     \
    }
PLAIN_RECORDS(WRITE_FUNCTION) // NOLINT(bugprone-narrowing-conversions)
#pragma GCC diagnostic pop

typedef OTF2_ErrorCode write_function(OTF2_EvtWriter *, OTF2_AttributeList *, ticks,
                                      const uint64_t *);
#define TABLE_ROW(id, name, count) [id] = write_##name,
static write_function *const plain_writers[RECORD_IDS] = {PLAIN_RECORDS(TABLE_ROW)};

bool record_is_writable(const struct record *record) {
    return plain_writers[record->id] || record->id == RECORD_METRIC ||
           record->id == RECORD_PROGRAM_BEGIN;
}

static OTF2_AttributeValue value_of(const struct attribute *attribute) {
    switch (attribute->type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return (OTF2_AttributeValue){.uint8 = (uint8_t)attribute->value};
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return (OTF2_AttributeValue){.uint16 = (uint16_t)attribute->value};
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_DOUBLE:
    case OTF2_TYPE_LOCATION:
        return (OTF2_AttributeValue){.uint64 = attribute->value};
    default:
        return (OTF2_AttributeValue){.uint32 = (uint32_t)attribute->value};
    }
}

void attributes_add(OTF2_AttributeList *list, const struct numbering *numbering,
                    const struct record *record) {
    array_each(attribute, &record->attributes) {
        uint32_t id = renumbered(numbering, ID_ATTRIBUTE, attribute->id);
        bool known_type =
            attribute->type != OTF2_TYPE_NONE && attribute->type < OTF2_TYPE_STRING + ID_TYPES;
        if (id == NONE || !known_type || OTF2_AttributeList_TestAttributeByID(list, id))
            continue;
        OTF2_AttributeValue value = value_of(attribute);
        renumber_value(numbering, attribute->type, &value);
        OTF2_AttributeList_AddAttribute(list, id, attribute->type, value);
    }
}

static OTF2_ErrorCode write_metric(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
                                   ticks time, const uint64_t *fields, const uint64_t *list) {
    OTF2_Type types[UINT8_MAX];
    OTF2_MetricValue values[UINT8_MAX];
    uint8_t count = (uint8_t)fields[1];
    for (size_t i = 0; i < count; i++) {
        types[i] = (OTF2_Type)list[2 * i];
        values[i].unsigned_int = list[2 * i + 1];
    }
    return OTF2_EvtWriter_Metric(writer, attributes, time, (uint32_t)fields[0], count, types,
                                 values);
}

OTF2_ErrorCode record_write(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes, ticks time,
                            const struct numbering *numbering, const struct record *record) {
    uint64_t fields[LAYOUT_MAX_FIELDS] = {0};
    const uint8_t *types = layouts[record->id].fields;
    size_t count = 0;
    for (; types[count] != FIELD_END; count++) {
        fields[count] = record->fields.items[count];
        if (types[count] >= FIELD_ID)
            fields[count] = renumbered(numbering, types[count] - FIELD_ID, fields[count]);
    }
    if (plain_writers[record->id])
        return plain_writers[record->id](writer, attributes, time, fields);
    const uint64_t *list = record->fields.items + count;
    if (record->id == RECORD_METRIC)
        return write_metric(writer, attributes, time, fields, list);

    OTF2_StringRef *arguments = memory_new(fields[1], sizeof *arguments);
    for (size_t i = 0; i < fields[1]; i++)
        arguments[i] = renumbered(numbering, ID_STRING, list[i]);
    OTF2_ErrorCode code = OTF2_EvtWriter_ProgramBegin(writer, attributes, time, (uint32_t)fields[0],
                                                      (uint32_t)fields[1], arguments);
    free(arguments);
    return code;
}
