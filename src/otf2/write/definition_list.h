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
    X(Attribute, true, ATTRIBUTE, STRING, STRING, U8)                                              \
    X(SystemTreeNode, true, NODE, STRING, STRING, NODE)                                            \
    X(LocationGroup, true, LOCATION_GROUP, STRING, U8, NODE, LOCATION_GROUP)                       \
    X(Location, true, LOCATION, STRING, U8, U64, LOCATION_GROUP)                                   \
    X(Region, true, REGION, STRING, STRING, STRING, U8, U8, U32, STRING, U32, U32)                 \
    X(Callsite, true, CALLSITE, STRING, U32, REGION, REGION)                                       \
    X(Callpath, true, CALLPATH, CALLPATH, REGION)                                                  \
    X(MetricMember, true, METRIC_MEMBER, STRING, STRING, U8, U8, U8, U8, I64, STRING)              \
    X(Group, true, GROUP, STRING, U8, U8, U32, LONG_COUNT, GROUP_MEMBERS)                          \
    X(MetricClass, true, METRIC, SHORT_COUNT, METRIC_MEMBERS, U8, U8)                              \
    X(MetricInstance, true, METRIC, METRIC, LOCATION, U8, U64)                                     \
    X(Comm, true, COMM, STRING, GROUP, COMM, U32)                                                  \
    X(InterComm, true, COMM, STRING, GROUP, GROUP, COMM, U32)                                      \
    X(Parameter, true, PARAMETER, STRING, U8)                                                      \
    X(RmaWin, true, WINDOW, STRING, COMM, U32)                                                     \
    X(CartDimension, true, DIMENSION, STRING, U32, U8)                                             \
    X(CartTopology, true, TOPOLOGY, STRING, COMM, SHORT_COUNT, DIMENSIONS)                         \
    X(CartCoordinate, false, TOPOLOGY, U32, SHORT_COUNT, WORDS)                                    \
    X(SourceCodeLocation, true, SOURCE, STRING, U32)                                               \
    X(CallingContext, true, CONTEXT, REGION, SOURCE, CONTEXT)                                      \
    X(InterruptGenerator, true, GENERATOR, STRING, U8, U8, I64, U64)                               \
    X(IoRegularFile, true, IO_FILE, STRING, NODE)                                                  \
    X(IoDirectory, true, IO_FILE, STRING, NODE)                                                    \
    X(IoHandle, true, HANDLE, STRING, IO_FILE, U8, U32, COMM, HANDLE)                              \
    X(IoPreCreatedHandleState, false, HANDLE, U8, U32)                                             \
    X(MetricClassRecorder, false, METRIC, LOCATION)                                                \
    X(SystemTreeNodeDomain, false, NODE, U8)                                                       \
    X(SystemTreeNodeProperty, false, NODE, STRING, U8, VALUE)                                      \
    X(LocationGroupProperty, false, LOCATION_GROUP, STRING, U8, VALUE)                             \
    X(LocationProperty, false, LOCATION, STRING, U8, VALUE)                                        \
    X(CallingContextProperty, false, CONTEXT, STRING, U8, VALUE)                                   \
    X(IoFileProperty, false, IO_FILE, STRING, U8, VALUE)                                           \
    X(CallpathParameter, false, CALLPATH, PARAMETER, U8, VALUE)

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
