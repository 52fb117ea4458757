/* The notes on waits that a trace cannot show. Declared in wait_rows.h. */
#include "analysis/waits/diagnosis.h"
#include "analysis/waits/reports/wait_rows.h"
#include "base/text/units.h"

static void add_count(buffer *text, size_t start, uint64_t count, const char *noun,
                      const char *why) {
    if (count > 0)
        buffer_format(text, "%s%s %s",
                      text->count > start ? "; " : "Left out: ", format_counted(count, noun).text,
                      why);
}

void note_wait_gaps(const struct report_request *request, buffer *text) {
    const struct wait_log *log = diagnosis_of(request->trace)->log;
    if (!log)
        return;
    const struct wait_gaps *gaps = &log->gaps;
    if (lacks_receives(log))
        buffer_add(text,
                   "The trace has sends but no receive records, so late senders and late "
                   "receivers cannot be seen. The report `blocked` gives the time per peer.\n");
    size_t start = text->count;
    add_count(text, start, gaps->unmatched_sends, "send", "with no receive");
    add_count(text, start, gaps->unmatched_receives, "receive", "with no send");
    add_count(text, start, gaps->receives_outside_mpi, "receive", "outside any MPI call");
    add_count(text, start, gaps->collective_calls, "collective call", "with unknown partners");
    add_count(text, start, gaps->barrier_calls, "OpenMP barrier call", "with an unknown team");
    buffer_add(text, text->count > start ? ".\n" : "");
}
