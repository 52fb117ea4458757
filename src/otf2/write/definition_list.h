/* Every global definition of an archive, field by field, so that it can be written again.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_WRITE_DEFINITION_LIST_H
#define TVIEW_OTF2_WRITE_DEFINITION_LIST_H

#include "otf2/definitions/translation.h"

#include <otf2/otf2.h>

/* What a field holds: the id of a definition, as an enum id_type or one of the first here, or
 * something else. */
enum {
    ID_NODE = ID_TYPES,
    ID_CALLSITE,
    ID_CALLPATH,
    ID_METRIC_MEMBER,
    ID_DIMENSION,
    ID_TOPOLOGY,
    ID_SPACES,
    HOLDS_NUMBER = ID_SPACES,
    HOLDS_TEXT,
    HOLDS_VALUE,       /* Of the type in the field before. */
    HOLDS_SHORT_COUNT, /* These two give the length of the lists that follow. */
    HOLDS_LONG_COUNT,
    HOLDS_BYTES,
    HOLDS_WORDS,
    HOLDS_VALUES, /* Of the types in the list before. */
    HOLDS_GROUP_MEMBERS,
    HOLDS_METRIC_MEMBERS,
    HOLDS_DIMENSIONS,
};

/* X(name in libotf2, whether the first field is its own id, fields). A kind refers only to those
 * above it, but for typed values. */
#define DEFINITION_KINDS(X)                                                                        \
    X(ClockProperties, false, U64, U64, U64, U64)                                                  \
    X(String, true, STRING, TEXT)                                                                  \
    X(Paradigm, false, U8, STRING, U8)                                                             \
    X(ParadigmProperty, false, U8, U8, U8, VALUE)                                                  \
    X(IoParadigm, false, U8, STRING, STRING, U8, U32, SHORT_COUNT, BYTES, BYTES, VALUES)           \
    X(Attribute, true, ID(ATTRIBUTE), STRING, STRING, U8)                                          \
    X(SystemTreeNode, true, ID(NODE), STRING, STRING, ID(NODE))                                    \
    X(LocationGroup, true, ID(LOCATION_GROUP), STRING, U8, ID(NODE), ID(LOCATION_GROUP))           \
    X(Location, true, LOCATION, STRING, U8, U64, ID(LOCATION_GROUP))                               \
    X(Region, true, ID(REGION), STRING, STRING, STRING, U8, U8, U32, STRING, U32, U32)             \
    X(Callsite, true, ID(CALLSITE), STRING, U32, ID(REGION), ID(REGION))                           \
    X(Callpath, true, ID(CALLPATH), ID(CALLPATH), ID(REGION))                                      \
    X(MetricMember, true, ID(METRIC_MEMBER), STRING, STRING, U8, U8, U8, U8, I64, STRING)          \
    X(Group, true, ID(GROUP), STRING, U8, U8, U32, LONG_COUNT, GROUP_MEMBERS)                      \
    X(MetricClass, true, ID(METRIC), SHORT_COUNT, METRIC_MEMBERS, U8, U8)                          \
    X(MetricInstance, true, ID(METRIC), ID(METRIC), LOCATION, U8, U64)                             \
    X(Comm, true, ID(COMMUNICATOR), STRING, ID(GROUP), ID(COMMUNICATOR), U32)                      \
    X(InterComm, true, ID(COMMUNICATOR), STRING, ID(GROUP), ID(GROUP), ID(COMMUNICATOR), U32)      \
    X(Parameter, true, ID(PARAMETER), STRING, U8)                                                  \
    X(RmaWin, true, ID(WINDOW), STRING, ID(COMMUNICATOR), U32)                                     \
    X(CartDimension, true, ID(DIMENSION), STRING, U32, U8)                                         \
    X(CartTopology, true, ID(TOPOLOGY), STRING, ID(COMMUNICATOR), SHORT_COUNT, DIMENSIONS)         \
    X(CartCoordinate, false, ID(TOPOLOGY), U32, SHORT_COUNT, WORDS)                                \
    X(SourceCodeLocation, true, ID(SOURCE_LOCATION), STRING, U32)                                  \
    X(CallingContext, true, ID(CONTEXT), ID(REGION), ID(SOURCE_LOCATION), ID(CONTEXT))             \
    X(InterruptGenerator, true, ID(INTERRUPT_GENERATOR), STRING, U8, U8, I64, U64)                 \
    X(IoRegularFile, true, ID(FILE), STRING, ID(NODE))                                             \
    X(IoDirectory, true, ID(FILE), STRING, ID(NODE))                                               \
    X(IoHandle, true, ID(FILE_HANDLE), STRING, ID(FILE), U8, U32, ID(COMMUNICATOR),                \
      ID(FILE_HANDLE))                                                                             \
    X(IoPreCreatedHandleState, false, ID(FILE_HANDLE), U8, U32)                                    \
    X(MetricClassRecorder, false, ID(METRIC), LOCATION)                                            \
    X(SystemTreeNodeDomain, false, ID(NODE), U8)                                                   \
    X(SystemTreeNodeProperty, false, ID(NODE), STRING, U8, VALUE)                                  \
    X(LocationGroupProperty, false, ID(LOCATION_GROUP), STRING, U8, VALUE)                         \
    X(LocationProperty, false, LOCATION, STRING, U8, VALUE)                                        \
    X(CallingContextProperty, false, ID(CONTEXT), STRING, U8, VALUE)                               \
    X(IoFileProperty, false, ID(FILE), STRING, U8, VALUE)                                          \
    X(CallpathParameter, false, ID(CALLPATH), ID(PARAMETER), U8, VALUE)

#define DEFINITION_CONSTANT(name, ...) DEFINES_##name,
enum definition_kind { DEFINITION_KINDS(DEFINITION_CONSTANT) DEFINITION_KIND_COUNT };

enum { DEFINITION_MAX_FIELDS = 10 };

struct definition_shape {
    bool has_id;
    uint8_t field_count;
    uint8_t holds[DEFINITION_MAX_FIELDS];
};

extern const struct definition_shape definition_shapes[DEFINITION_KIND_COUNT];

union definition_field {
    uint8_t u8;
    uint32_t u32; /* Also every id but a location's. */
    uint64_t u64;
    int64_t i64;
    OTF2_AttributeValue value;
    const void *borrowed;
    void *list; /* Or text. */
};

struct definition {
    enum definition_kind kind;
    size_t number; /* Its place in the source. */
    size_t list_length;
    bool dropped;
    union definition_field fields[DEFINITION_MAX_FIELDS];
};

typedef ARRAY(struct definition) definition_list;

/* Reads at most `limit` definitions. */
bool definition_list_read(definition_list *list, OTF2_Reader *reader, uint64_t limit);
/* Copies the text and lists that `fields` borrow. */
void definition_list_add(definition_list *list, enum definition_kind kind,
                         const union definition_field *fields);
void definition_list_free(definition_list *list);

OTF2_ErrorCode definition_write(OTF2_GlobalDefWriter *writer, const struct definition *definition);

#endif
