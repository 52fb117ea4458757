/* Reads the records of one-sided operations and their completions. */
#ifndef TVIEW_OTF2_EVENTS_ONE_SIDED_RECORDS_H
#define TVIEW_OTF2_EVENTS_ONE_SIDED_RECORDS_H

#include "otf2/events/cursor.h"

enum one_sided_role {
    ONE_SIDED_PUT,
    ONE_SIDED_GET,
    ONE_SIDED_ATOMIC,
    ONE_SIDED_BLOCKING_END,
    ONE_SIDED_END
};

struct one_sided_record {
    enum one_sided_role role;
    uint64_t key; /* A hash of window and matching id, which operations and their end share. */
    /* An end has none of the fields below. */
    uint32_t communicator;
    uint32_t target;  /* A lane, or NONE if that is unknown. */
    bool null_target; /* MPI_PROC_NULL: nothing moves. */
    uint64_t bytes;   /* An atomic counts both directions. */
};

/* Takes an EVENT_TRANSFER_BEGIN, EVENT_TRANSFER_END or EVENT_ATOMIC, and returns false if its
 * record is corrupt. */
bool read_one_sided(const struct batch *batch, const struct event *event,
                    struct one_sided_record *record);

#endif
