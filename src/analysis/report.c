#include "analysis/report.h"

#include "base/suggest.h"

const char *const split_names[SPLITS] = {"none", "rank", "lane", "group"};

const struct report reports[] = {
    {"info", "How much the selection holds", report_info, false},
    {"health", "What is odd or damaged, by kind and lane", report_health, false},
    {"profile", "Calls and time per region", report_profile, true},
    {"matrix", "Messages and bytes sent per pair of ranks", report_matrix, false},
    {"messages", "Each matched message, in the order sent", report_messages, false},
};
const size_t report_count = COUNT_OF(reports);

const struct report *report_find(const char *name, struct error *error) {
    const char *names[COUNT_OF(reports)];
    for (size_t i = 0; i < report_count; i++)
        names[i] = reports[i].name;
    size_t chosen = 0;
    return choose_word(name, names, report_count, "report", &chosen, error) ? &reports[chosen]
                                                                            : NULL;
}

void report_run(const struct report *report, const struct report_request *request,
                struct table_sink *sink) {
    struct table_shape shape = {.name = report->name,
                                .ticks_per_second = request->trace->definitions->ticks_per_second};
    report->run(request, &shape, sink);
}
