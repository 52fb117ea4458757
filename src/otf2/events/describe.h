/* An event's attributes and parameters, as text. */
#ifndef TVIEW_OTF2_EVENTS_DESCRIBE_H
#define TVIEW_OTF2_EVENTS_DESCRIBE_H

#include "base/buffer.h"
#include "otf2/events/cursor.h"

/* Each appends "name = value" for what the event has, with commas between. */
void describe_attributes(const struct batch *batch, const struct event *event, buffer *text);
void describe_parameter(const struct batch *batch, const struct event *event, buffer *text);

#endif
