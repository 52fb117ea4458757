/* An archive as libotf2 reads it, for comparing ours with. It must not be a damaged one. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_ORACLE_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_ORACLE_H

#include "otf2/events/record.h"

#include <otf2/otf2.h>

struct oracle_event {
    const char *name; /* NULL for a record that this libotf2 does not know. */
    uint64_t time;
    const uint64_t *fields;
    size_t field_count;
    const struct attribute *attributes;
    size_t attribute_count;
};

/* The event is valid only during the call. */
typedef void oracle_handler(void *context, const struct oracle_event *event);

/* Hands over the events of one location. Returns false if it has no event file. */
bool oracle_read(OTF2_Reader *reader, const char *anchor, uint64_t location, oracle_handler *handle,
                 void *context);

/* Close it with OTF2_Reader_Close. */
OTF2_Reader *oracle_open(const char *anchor);

#endif
