/* Times as users type and read them. Zero is the trace's earliest event. */
#ifndef TVIEW_FILTERS_TIMES_H
#define TVIEW_FILTERS_TIMES_H

#include "base/text/units.h"
#include "load/trace.h"

/* One time: `1.5s`, `200ms`, `30us`, `5ns`, `2min`, `1h`, `10%`, `init` (the last exit from
 * MPI_Init) or `finalize` (the last entry into MPI_Finalize). A bare number is seconds. The trace
 * is taken to last until `end`. */
bool parse_time(const struct trace *trace, ticks end, const char *text, ticks *time,
                struct error *error);
/* FROM:TO, where either may be left out. The result is not empty, and ends by `end`. */
bool parse_window(const struct trace *trace, ticks end, const char *text, struct range *window,
                  struct error *error);

/* Checks the spelling alone, so that a mistake is reported before a long load. */
bool check_time_syntax(const char *text, struct error *error);
bool check_window_syntax(const char *text, struct error *error);

/* The shortest text that parse_time reads back as this very tick. */
struct short_text exact_time(const struct trace *trace, ticks time);

#endif
