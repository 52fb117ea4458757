/* Decodes OTF2's I/O records into the operations of model/io.h. */
#ifndef TVIEW_OTF2_EVENTS_IO_RECORDS_H
#define TVIEW_OTF2_EVENTS_IO_RECORDS_H

#include "model/io.h"
#include "otf2/events/cursor.h"

enum io_role {
    IO_ROLE_NONE, /* Locks, tests, and kinds of operation from a later version. */
    IO_ROLE_INSTANT,
    IO_ROLE_BEGIN,
    IO_ROLE_END
};

struct io_record {
    enum io_role role;
    uint64_t key; /* A hash of handle and matching id, which a begin and its end share. */
    struct io_operation operation; /* Its span is empty. An end sets only bytes and outcome. */
};

/* Takes an EVENT_IO, and returns false if its record is corrupt. */
bool read_io_record(const struct batch *batch, const struct event *event, struct io_record *record);

#endif
