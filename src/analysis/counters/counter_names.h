/* Finds the counter, or the ratio of two, that a user typed. Only the definitions are needed. */
#ifndef TVIEW_ANALYSIS_COUNTERS_COUNTER_NAMES_H
#define TVIEW_ANALYSIS_COUNTERS_COUNTER_NAMES_H

#include "base/error.h"
#include "model/definitions.h"

/* A name matches exactly, else in any case, else as a part of just one. Names may hold a '/', so
 * the whole text is tried before it is split. `divisor` becomes NONE unless it is a ratio. */
bool counter_names_find(const struct definitions *definitions, const char *text, uint32_t *counter,
                        uint32_t *divisor, struct error *error);

#endif
