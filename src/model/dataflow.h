/* The totals of data flow that `tview record` has left in a trace, for the whole run. Functions and
 * objects are merged by name over the ranks. A trace without data flow has a zeroed struct. */
#ifndef TVIEW_MODEL_DATAFLOW_H
#define TVIEW_MODEL_DATAFLOW_H

#include "base/array.h"

/* A function, a marked state or an MPI call. */
struct flow_function {
    char *name;
    uint32_t region; /* NONE if the trace has none of that name. */
};

/* The writer of bytes that no instrumented code wrote. */
#define UNSEEN_FUNCTION "(unseen)"

enum object_kind { KIND_HEAP, KIND_GLOBAL, KIND_STACK, KIND_OTHER, OBJECT_KINDS };
extern const char *const object_kind_names[OBJECT_KINDS];

struct flow_object {
    char *name;
    enum object_kind kind;
};

struct flow_size {
    uint32_t rank;
    uint32_t object;
    uint64_t bytes; /* The most at one time. */
    uint64_t blocks;
};

struct flow_write {
    uint32_t rank;
    uint32_t writer;
    uint32_t object;
    uint64_t bytes;
};

/* Bytes that one function wrote and another read. The earlier readers had already read them since
 * that write. If the reader is among those, it alone is listed. */
struct flow_read {
    uint32_t rank;
    uint32_t writer;
    uint32_t reader;
    uint32_t object;
    uint32_t first_earlier;
    uint32_t earlier_count;
    uint64_t bytes;
};

enum flow_remark {
    REMARK_STACK,   /* Accesses to the stack are counted. */
    REMARK_THINNED, /* The timeline has only the first calls of short functions. */
    REMARK_NO_HEAP, /* Allocations were not seen. */
    REMARK_STOPPED, /* Counting ended before the program did. */
    REMARK_MERGED,  /* Some objects and writers are not told apart. */
    REMARK_ROUGH,   /* Some earlier readers are not listed. */
    REMARK_DAMAGED,
    REMARK_NEWER, /* A rank's totals have a version that this tview cannot read. */
    FLOW_REMARKS
};
extern const char *const flow_remark_names[FLOW_REMARKS];

struct dataflow {
    bool is_present;
    bool remarks[FLOW_REMARKS]; /* True if it applies to any rank. */
    ARRAY(struct flow_function) functions;
    ARRAY(struct flow_object) objects;
    ARRAY(struct flow_size) sizes;
    ARRAY(struct flow_write) writes;
    ARRAY(struct flow_read) reads;
    index_array earlier_readers;
};

void dataflow_free(struct dataflow *dataflow);

#endif
