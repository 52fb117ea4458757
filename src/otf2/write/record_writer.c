#include "otf2/write/record_writer.h"

#include "otf2/events/layouts.h"

/* Old archives have records that libotf2 now advises against writing. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* X(record id, name, number of fields), for the records without a list. */
// clang-format off
#define PLAIN_RECORDS(X) \
    X(10, BufferFlush, 1) X(11, MeasurementOnOff, 1) \
    X(12, Enter, 1) X(13, Leave, 1) \
    X(14, MpiSend, 4) X(15, MpiIsend, 5) \
    X(16, MpiIsendComplete, 1) X(17, MpiIrecvRequest, 1) \
    X(18, MpiRecv, 4) X(19, MpiIrecv, 5) \
    X(20, MpiRequestTest, 1) X(21, MpiRequestCancelled, 1) \
    X(22, MpiCollectiveBegin, 0) X(23, MpiCollectiveEnd, 5) \
    X(24, OmpFork, 1) X(25, OmpJoin, 0) \
    X(26, OmpAcquireLock, 2) X(27, OmpReleaseLock, 2) \
    X(28, OmpTaskCreate, 1) X(29, OmpTaskSwitch, 1) \
    X(30, OmpTaskComplete, 1) X(32, ParameterString, 2) \
    X(33, ParameterInt, 2) X(34, ParameterUnsignedInt, 2) \
    X(35, RmaWinCreate, 1) X(36, RmaWinDestroy, 1) \
    X(37, RmaCollectiveBegin, 0) X(38, RmaCollectiveEnd, 6) \
    X(39, RmaGroupSync, 3) X(40, RmaRequestLock, 4) \
    X(41, RmaAcquireLock, 4) X(42, RmaTryLock, 4) \
    X(43, RmaReleaseLock, 3) X(44, RmaSync, 3) \
    X(45, RmaWaitChange, 1) X(46, RmaPut, 4) \
    X(47, RmaGet, 4) X(48, RmaAtomic, 6) \
    X(49, RmaOpCompleteBlocking, 2) X(50, RmaOpCompleteNonBlocking, 2) \
    X(51, RmaOpTest, 2) X(52, RmaOpCompleteRemote, 2) \
    X(53, ThreadFork, 2) X(54, ThreadJoin, 1) \
    X(55, ThreadTeamBegin, 1) X(56, ThreadTeamEnd, 1) \
    X(57, ThreadAcquireLock, 3) X(58, ThreadReleaseLock, 3) \
    X(59, ThreadTaskCreate, 3) X(60, ThreadTaskSwitch, 3) \
    X(61, ThreadTaskComplete, 3) X(62, ThreadCreate, 2) \
    X(63, ThreadBegin, 2) X(64, ThreadWait, 2) \
    X(65, ThreadEnd, 2) X(66, CallingContextEnter, 2) \
    X(67, CallingContextLeave, 1) X(68, CallingContextSample, 3) \
    X(69, IoCreateHandle, 4) X(70, IoDestroyHandle, 1) \
    X(71, IoDuplicateHandle, 3) X(72, IoSeek, 4) \
    X(73, IoChangeStatusFlags, 2) X(74, IoDeleteFile, 2) \
    X(75, IoOperationBegin, 5) X(76, IoOperationTest, 2) \
    X(77, IoOperationIssued, 2) X(78, IoOperationComplete, 3) \
    X(79, IoOperationCancelled, 2) X(80, IoAcquireLock, 2) \
    X(81, IoReleaseLock, 2) X(82, IoTryLock, 2) \
    X(84, ProgramEnd, 1) X(85, NonBlockingCollectiveRequest, 1) \
    X(86, NonBlockingCollectiveComplete, 6) X(87, CommCreate, 1) \
    X(88, CommDestroy, 1)
// clang-format on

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
