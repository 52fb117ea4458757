/* Tells the user what was lost from a loaded trace. */
#ifndef TVIEW_LOAD_DAMAGE_H
#define TVIEW_LOAD_DAMAGE_H

#include "base/buffer.h"
#include "load/trace.h"

/* Counts the lanes that lost data. */
size_t damaged_lane_count(const struct trace *trace);
/* Counts the damaged lanes, plus the faults of the archive, such as a lost anchor. */
size_t damage_count(const struct trace *trace);

/* Two or three words for the worst fault of the archive, or NULL. */
const char *damage_badge(const struct trace *trace);

/* One line for each kind of damage, with the first file and its cause. Empty without damage. */
void damage_describe(const struct trace *trace, buffer *lines);
/* Appends a line on the first lane with unended states. They are no damage, but skew figures. */
void unended_states_describe(const struct trace *trace, buffer *lines);
/* A line for the first lane whose samples leave much of its time unknown. */
void unknown_code_describe(const struct trace *trace, buffer *lines);

#endif
