#include "render/charts/topics.h"

#include "render/charts/chart.h"

const char *const topic_questions[TOPICS] = {
    [TOPIC_WHY] = "Why is it slow or stuck?",
    [TOPIC_TIME] = "Where does the time go?",
    [TOPIC_BALANCE] = "Is the work balanced?",
    [TOPIC_MESSAGES] = "Who talks to whom?",
    [TOPIC_THREADS] = "What do the threads do?",
    [TOPIC_GPU] = "Is the GPU kept busy?",
    [TOPIC_MEASUREMENTS] = "What else was measured?",
    [TOPIC_DATAFLOW] = "Where does data flow?",
    [TOPIC_RUNS] = "How do runs differ?",
    [TOPIC_TRACE] = "What is in the trace?",
};

struct tabs topic_tabs(enum topic topic, unsigned contents, const struct chart_type *open) {
    struct tabs tabs = {0};
    for (const struct chart_type *type = chart_types; type < chart_types + chart_type_count; type++)
        if (type->topic == topic && (type == open || (contents & type->needs) == type->needs) &&
            tabs.count < MOST_TABS)
            tabs.types[tabs.count++] = type;
    return tabs;
}

size_t tabs_find(const struct tabs *tabs, const struct chart_type *type) {
    size_t place = 0;
    while (place < tabs->count && tabs->types[place] != type)
        place++;
    return place;
}

enum topic topic_of_report(const struct report *report) {
    for (const struct chart_type *type = chart_types; type < chart_types + chart_type_count; type++)
        if (type->report == report)
            return type->topic;
    return TOPIC_RUNS; /* Only a report over many runs has no chart. */
}
