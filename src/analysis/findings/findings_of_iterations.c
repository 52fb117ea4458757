/* Iterations that were unusually slow. */
#include "analysis/findings/inquiry.h"
#include "analysis/findings/suspects.h"
#include "analysis/iterations/iteration_growth.h"
#include "analysis/waits/diagnosis.h"

/* What the waits of one stretch are mostly for; NULL if they are too few to explain its excess. */
static const struct cause *cause_within(const struct inquiry *inquiry, struct range span,
                                        ticks excess) {
    struct selection selection = *inquiry->request->selection;
    selection.window = span;
    const struct causes *causes =
        causes_of(diagnosis_of(inquiry->trace), &selection, inquiry->request->cancel);
    if (!causes)
        return NULL;
    struct suspect all = {0};
    array_each(cause, &causes->list)
        suspect_add(inquiry, &all, cause);
    return 2 * all.heaviest_cost > LARGER(all.cost, (double)excess) ? all.heaviest : NULL;
}

/* Where all ranks flush at once, nobody waits. */
static bool is_slowed_by_flushes(const struct inquiry *inquiry,
                                 const struct iteration_summary *loop) {
    struct query *query = query_open(inquiry->trace->index, inquiry->request->cancel);
    struct tally tally = {0};
    ticks stalled =
        flush_totals(diagnosis_of(inquiry->trace), query, loop->lane, loop->slowest_span, &tally);
    tally_free(&tally);
    query_close(query);
    return 2 * stalled > range_length(loop->slowest_span) - loop->median;
}

static void describe_slowest(const struct inquiry *inquiry, const struct iteration_summary *loop,
                             buffer *text) {
    buffer_format(text, "Iteration %zu of %zu takes %.1f times the median", loop->slowest,
                  loop->count,
                  (double)range_length(loop->slowest_span) / (double)LARGER(loop->median, 1));
    if (loop->slow_count > 1)
        buffer_format(text, ", and %zu more %s unusually slow", loop->slow_count - 1,
                      loop->slow_count > 2 ? "are" : "is");
    buffer_format(text, "; that adds %s to the run.",
                  ticks_text(inquiry, (double)loop->excess).text);
}

void inquire_into_iterations(struct inquiry *inquiry) {
    /* Only then does what repeats on one lane set the pace of the others. */
    if (!inquiry->definitions->has_mpi && inquiry->definitions->ranks.count > 1)
        return;
    struct iteration_summary loop = iterations_summarise(inquiry->request, inquiry->halt);
    double share = (double)loop.excess / (double)LARGER(range_length(inquiry->window), 1);
    double cost = SMALLER(share, 1) * inquiry->capacity;
    if (loop.slow_count == 0 || !is_worth_saying(inquiry, cost))
        return;
    const struct cause *cause =
        cause_within(inquiry, loop.slowest_span, range_length(loop.slowest_span) - loop.median);
    enum excuse excuse = cause ? excuse_of(inquiry, cause) : EXCUSE_NONE;
    if (is_slowed_by_flushes(inquiry, &loop))
        excuse = EXCUSE_FLUSH;
    array_each(earlier, &inquiry->findings) {
        bool has_its_path = cause && earlier->path == cause->path;
        if (earlier->excuse != excuse || (excuse == EXCUSE_NONE && !has_its_path))
            continue;
        buffer_add(&earlier->explanation, " ");
        describe_slowest(inquiry, &loop, &earlier->explanation);
        return;
    }
    struct finding *finding = add_finding(inquiry, "slow_iterations", cost);
    describe_slowest(inquiry, &loop, &finding->title);
    place_at(finding, cause ? "causes" : "profile", loop.lane, loop.slowest_span);
    buffer_format(&finding->explanation, "Each call of %s counts as one. ",
                  inquiry->definitions->regions.items[loop.region].name);
    name_lane(inquiry, cause ? cause->lane : loop.lane, &finding->explanation);
    if (excuse == EXCUSE_FLUSH) {
        buffer_add(&finding->explanation, " is stalled by the tracer's flushes in that one.");
    } else if (excuse == EXCUSE_LATE_START) {
        buffer_add(&finding->explanation, " starts late, and holds the others up in that one.");
    } else if (cause) {
        buffer_format(&finding->explanation, " holds the others up in that one, in %s.",
                      path_name(inquiry, cause->path));
        finding->lane = cause->lane;
        finding->path = cause->path;
    } else {
        buffer_format(&finding->explanation, " spends %s more than usual in %s in that one.",
                      ticks_text(inquiry, (double)loop.slowest_growth.time).text,
                      growth_name(inquiry->definitions, loop.slowest_growth));
    }
}
