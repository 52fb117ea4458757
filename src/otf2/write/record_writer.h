/* Hands a decoded record to libotf2's writer. Private to src/otf2. */
#ifndef TVIEW_OTF2_WRITE_RECORD_WRITER_H
#define TVIEW_OTF2_WRITE_RECORD_WRITER_H

#include "otf2/events/record.h"
#include "otf2/write/renumber.h"

/* Adds those attributes that are defined, and that the list does not have yet. */
void attributes_add(OTF2_AttributeList *list, const struct numbering *numbering,
                    const struct record *record);

/* Whether libotf2 3.0 has a function for it. */
bool record_is_writable(const struct record *record);
OTF2_ErrorCode record_write(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes, ticks time,
                            const struct numbering *numbering, const struct record *record);

#endif
