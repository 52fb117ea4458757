#include "load/damage.h"

#include "base/text/units.h"

size_t damaged_lane_count(const struct trace *trace) {
    struct map lanes = {0};
    array_each(anomaly, &trace->index->anomalies)
        if (anomaly_types[anomaly->kind].damage)
            map_add(&lanes, anomaly->lane, 0);
    size_t count = lanes.count;
    map_free(&lanes);
    return count;
}

size_t damage_count(const struct trace *trace) {
    return damaged_lane_count(trace) + archive_anomalies(trace->archive)->count;
}

const char *damage_badge(const struct trace *trace) {
    const struct archive *archive = trace->archive;
    if (index_is_stale(trace->index))
        return "files changed: reopen";
    if (archive_anomalies(archive)->count == 0)
        return NULL;
    enum anomaly_kind worst = array_last(archive_anomalies(archive))->kind;
    return worst == ANOMALY_LOST_GLOBAL_DEFINITIONS ? "definitions guessed"
           : worst == ANOMALY_LOST_ANCHOR           ? "anchor lost"
                                                    : "files renamed";
}

void damage_describe(const struct trace *trace, buffer *lines) {
    array_each(anomaly, archive_anomalies(trace->archive))
        buffer_format(lines, "%s%s\n", anomaly->detail,
                      anomaly->kind == ANOMALY_LOST_ANCHOR ? "; reading the other files" : "");
    const anomaly_list *anomalies = &trace->index->anomalies;
    for (size_t first = 0, end = 0; first < anomalies->count; first = end) {
        const struct anomaly *anomaly = &anomalies->items[first];
        while (end < anomalies->count && anomalies->items[end].kind == anomaly->kind)
            end++;
        if (!anomaly_types[anomaly->kind].damage)
            continue;
        buffer_add(lines, anomaly->detail);
        if (end - first > 1)
            buffer_format(lines, " (and %s)",
                          format_counted(end - first - 1, "more such file").text);
        buffer_add(lines,
                   anomaly->kind == ANOMALY_TIME_BACKWARDS || anomaly->kind == ANOMALY_STRAY_TIME
                       ? "; times may be wrong\n"
                   : anomaly->kind == ANOMALY_LOST_DEFINITIONS ? "; names and times may be wrong\n"
                                                               : "; showing what can be read\n");
    }
}

void unended_states_describe(const struct trace *trace, buffer *lines) {
    array_each(anomaly, &trace->index->anomalies) {
        if (anomaly->kind == ANOMALY_UNENDED_STATE && anomaly->detail) {
            buffer_format(lines, "rank %u: %s; each such call ends where the next begins\n",
                          rank_of(trace->definitions, anomaly->lane), anomaly->detail);
            return;
        }
    }
}

void unknown_code_describe(const struct trace *trace, buffer *lines) {
    array_each(anomaly, &trace->index->anomalies) {
        if (anomaly->kind == ANOMALY_UNKNOWN_CODE) {
            buffer_format(lines, "rank %u: more than a tenth of a thread's time is [unknown]; %s\n",
                          rank_of(trace->definitions, anomaly->lane),
                          anomaly_types[anomaly->kind].likely_reason);
            return;
        }
    }
}
