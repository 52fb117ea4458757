/* Any event's record, field by field and with global ids, as libotf2 would hand it over. */
#ifndef TVIEW_OTF2_EVENTS_RECORD_H
#define TVIEW_OTF2_EVENTS_RECORD_H

#include "otf2/events/cursor.h"

/* Signed and floating-point values are given as their bits. */
struct attribute {
    uint32_t id;
    uint8_t type; /* An OTF2_Type. */
    uint64_t value;
};

/* Zero a record once; it can then be decoded into many times. */
struct record {
    uint8_t id;
    const char *name;       /* NULL for a record from a later version, which has no fields. */
    ARRAY(uint64_t) fields; /* A metric's values follow as type, value, type, value. */
    ARRAY(struct attribute) attributes;
};

/* Returns false if the record is corrupt. */
bool record_decode(struct record *record, const struct batch *batch, const struct event *event);
void record_free(struct record *record);

#endif
