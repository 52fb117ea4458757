/* Lanes whose later events are lost. */
#include "analysis/findings/inquiry.h"
#include "analysis/hang/standstill_words.h"

#include <math.h>

static bool ends_lane(enum anomaly_kind kind) {
    return kind == ANOMALY_TRUNCATED || kind == ANOMALY_CUT_FILE || kind == ANOMALY_MISSING_FILE ||
           kind == ANOMALY_UNREADABLE_FILE || kind == ANOMALY_CORRUPT_RECORD ||
           kind == ANOMALY_STACK_LIMIT;
}

static ticks time_of_loss(const struct inquiry *inquiry, const struct anomaly *loss) {
    return loss->first == NO_TIME ? trace_range(inquiry->trace).begin : loss->first;
}

static void tell_of_loss(struct inquiry *inquiry, const index_array *ranks,
                         const struct anomaly *earliest) {
    ticks time = time_of_loss(inquiry, earliest);
    ticks begin = trace_range(inquiry->trace).begin;
    /* Nothing tells how much is missing, so it has no cost. */
    struct finding *finding = add_finding(inquiry, "truncated", INFINITY);
    buffer_add(&finding->title, "The record of ");
    say_ranks(ranks, &finding->title);
    if (earliest->first == NO_TIME)
        buffer_format(&finding->title, " is incomplete.");
    else
        buffer_format(&finding->title, " stops early, %safter %s.",
                      ranks->count > 1 ? "the first " : "",
                      ticks_text(inquiry, (double)(time - begin)).text);
    buffer_format(&finding->explanation,
                  "All figures are of only a part of the run. Likely reason: %s.",
                  anomaly_types[earliest->kind].likely_reason);
    if (inquiry->halt < inquiry->window.end - 1)
        buffer_format(&finding->explanation, " The other findings are of the first %s.",
                      ticks_text(inquiry, (double)(inquiry->halt - begin)).text);
    place_at(finding, "health", earliest->lane, (struct range){time, time});
}

void inquire_into_truncation(struct inquiry *inquiry) {
    const struct index *index = index_unfiltered(inquiry->trace->index);
    bool *has_loss = memory_new(inquiry->definitions->ranks.count, sizeof *has_loss);
    const struct anomaly *earliest = NULL;
    array_each(loss, &index->anomalies) {
        if (!ends_lane(loss->kind) || !request_holds_lane(inquiry->request, loss->lane) ||
            time_of_loss(inquiry, loss) > inquiry->window.end)
            continue;
        has_loss[rank_of(inquiry->definitions, loss->lane)] = true;
        if (!earliest || time_of_loss(inquiry, loss) < time_of_loss(inquiry, earliest))
            earliest = loss;
        /* Ranks that are recorded for different times cannot be compared. */
        if (loss->kind == ANOMALY_TRUNCATED && loss->first > inquiry->window.begin)
            inquiry->halt = SMALLER(inquiry->halt, loss->first);
    }
    index_array ranks = {0};
    for (uint32_t rank = 0; rank < inquiry->definitions->ranks.count; rank++)
        if (has_loss[rank])
            array_push(&ranks, rank);
    if (earliest)
        tell_of_loss(inquiry, &ranks, earliest);
    array_free(&ranks);
    free(has_loss);
}
