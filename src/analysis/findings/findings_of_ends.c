/* Ranks that begin after the others, or work on when the others are done. */
#include "analysis/findings/suspects.h"
#include "index/mpi/landmarks.h"

static void tell_of_late_start(struct inquiry *inquiry) {
    struct suspect suspect = suspect_with_excuse(inquiry, EXCUSE_LATE_START);
    if (!is_worth_saying(inquiry, suspect.cost))
        return;
    struct index *index = index_unfiltered(inquiry->trace->index);
    uint32_t lane = suspect.heaviest->lane;
    ticks start = tree_range(index_tree(index, lane)).begin;
    struct finding *finding = add_finding(inquiry, "late_start", suspect.cost);
    bool is_alone = suspect.heaviest_cost > 0.9 * suspect.cost;
    name_lane(inquiry, lane, &finding->title);
    buffer_format(&finding->title, " starts %s late%s%s",
                  ticks_text(inquiry, (double)(start - trace_range(inquiry->trace).begin)).text,
                  is_alone ? "" : ", and is not the only one",
                  others_wait(inquiry, &suspect, (uint32_t)inquiry->definitions->ranks.count));
    tell_victims(inquiry, &suspect, is_alone ? "it" : "them", finding);
    buffer_add(&finding->explanation, " The trace has no event of it before that: its launch or "
                                      "its untraced start is slow, or its clock is ahead.");
    finding->target = (struct target){TARGET_SPAN, lane, 1, .span = {start, start + 1}};
}

struct tail {
    struct range span; /* From the first selected entry into MPI_Finalize to the last of all. */
    uint32_t last_lane;
    double waited;
    size_t late_ranks; /* That enter in the span's second half. */
};

/* A rank that leaves MPI_Finalize early has nothing to do either, once its record ends. */
static double time_done(const struct inquiry *inquiry, const struct call *finalize, ticks until) {
    struct index *index = index_unfiltered(inquiry->trace->index);
    struct range open = range_within((struct range){0, until}, inquiry->window);
    ticks last_event = tree_range(index_tree(index, finalize->lane)).end - 1;
    ticks time = range_overlap(finalize->span, open);
    if (!finalize->unfinished && !index->lanes[finalize->lane].damaged && last_event < until)
        time += range_overlap((struct range){last_event, until}, open);
    return (double)time;
}

static struct tail measure_tail(const struct inquiry *inquiry) {
    landmark_calls calls = find_landmark_calls(inquiry->trace->index, LAST_ENTRY_INTO_FINALIZE);
    struct tail tail = {.span = {UINT64_MAX, 0}, .last_lane = NONE};
    array_each(call, &calls) {
        if (request_holds_lane(inquiry->request, call->lane))
            tail.span.begin = SMALLER(tail.span.begin, call->span.begin);
        if (call->span.begin > tail.span.end) {
            tail.span.end = call->span.begin;
            tail.last_lane = call->lane;
        }
    }
    array_each(call, &calls) {
        if (tail.span.begin >= tail.span.end)
            break;
        if (request_holds_lane(inquiry->request, call->lane))
            tail.waited += time_done(inquiry, call, tail.span.end);
        tail.late_ranks += call->span.begin > tail.span.begin + range_length(tail.span) / 2;
    }
    array_free(&calls);
    return tail;
}

/* Returns the lane's busy time in the span. */
static ticks find_main_work(const struct inquiry *inquiry, uint32_t lane, struct range span,
                            struct total *most) {
    struct query *query = query_open(inquiry->trace->index, inquiry->request->cancel);
    struct tally tally = {0};
    own_totals(inquiry, query, lane, span, &tally);
    query_close(query);
    ticks busy = 0;
    array_each(total, &tally.totals) {
        if (is_flush_path(inquiry, total->path))
            continue;
        busy += total->time;
        bool wins_tie =
            total->time == most->time && compare_paths(inquiry->trace, total->path, most->path) < 0;
        if (total->time > most->time || wins_tie)
            *most = *total;
    }
    tally_free(&tally);
    return busy;
}

/* MPI_Finalize has no records, so the time in it is no wait and has no cause. */
static void tell_of_tail(struct inquiry *inquiry) {
    struct tail tail = measure_tail(inquiry);
    if (!is_worth_saying(inquiry, tail.waited))
        return;
    struct range span = range_within(tail.span, inquiry->window);
    struct total most = {.path = PATH_ROOT};
    /* Otherwise it is held up itself, and other findings say by what. */
    if (2 * find_main_work(inquiry, tail.last_lane, span, &most) < range_length(span))
        return;
    bool is_alone = tail.late_ranks == 1;
    struct finding *finding =
        add_finding(inquiry, is_alone ? "serialisation" : "imbalance", tail.waited);
    name_lane(inquiry, tail.last_lane, &finding->title);
    buffer_format(&finding->title,
                  " works on%s for %s at the end; the ranks that are done wait %s in MPI_Finalize.",
                  is_alone ? "" : ", like others,",
                  ticks_text(inquiry, (double)range_length(span)).text,
                  ticks_text(inquiry, tail.waited).text);
    buffer_format(&finding->explanation, "It spends %s of that in %s.",
                  ticks_text(inquiry, (double)most.time).text, path_name(inquiry, most.path));
    if (!request_holds_lane(inquiry->request, tail.last_lane))
        buffer_add(&finding->explanation, " It is not among the selected ranks.");
    place_at(finding, NULL, tail.last_lane, span);
    finding->path = most.path;
}

void inquire_into_the_ends(struct inquiry *inquiry) {
    if (!inquiry->definitions->has_mpi)
        return;
    tell_of_late_start(inquiry);
    tell_of_tail(inquiry);
}
