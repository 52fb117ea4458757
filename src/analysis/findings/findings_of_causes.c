/* Findings on imbalance, serialisation, and ranks or nodes that are slow at everything. */
#include "analysis/findings/candidates.h"
#include "analysis/findings/core_time.h"
#include "analysis/findings/roll_up.h"
#include "analysis/findings/unattributed.h"
#include "analysis/profile/path_figures.h"
#include "analysis/waits/diagnosis.h"
#include "base/keyed.h"
#include "report/lanes.h"

enum { MOST_CANDIDATES = 6, PATHS_COMPARED = 12 };

/* Times that differ by less are taken to be alike. */
static const double uneven = 1.1;
/* Ranks that are late in turn must cost more to be told from the noise that every run has. */
static const double noise_allowance = 3;

struct cause_context {
    struct findings_context *context;
    const struct causes *causes;
    bool *is_odd; /* By rank: its causes are told already. */
    path_rows critical_path;
};

static uint32_t rank_of_cause(const struct cause_context *causes, const struct cause *cause) {
    return rank_of(causes->context->definitions, cause->lane);
}

static int compare_longest_first(const void *left, const void *right) {
    return COMPARE(((const struct total *)right)->time, ((const struct total *)left)->time);
}

struct slowness {
    double time;
    double usual;
    double time_in_slow_paths;
    const char *slow_function; /* One of some weight, */
    bool has_another;          /* and whether there is a second. */
};

/* By rank, over the program's own functions that one rank spends most time in. */
static struct slowness *measure_slowness(const struct findings_context *context, uint32_t lane) {
    size_t ranks = context->definitions->ranks.count;
    struct slowness *all = memory_new(ranks, sizeof *all);
    total_list paths = {0};
    array_each(total, &context->busy[lane])
        if (total->path == PATH_ROOT ||
            (region_of_path(context->trace, total->path)->group != GROUP_MPI &&
             !is_flush_path(context, total->path)))
            array_push(&paths, *total);
    array_sort(&paths, compare_longest_first);
    /* Equals come or go together, since their order is that of their ids. */
    ticks too_short = paths.count > PATHS_COMPARED ? paths.items[PATHS_COMPARED].time : 0;
    array_each(total, &paths) {
        if (total->time <= too_short && total->time < paths.items[0].time)
            break;
        struct rank_times times =
            rank_times_of(context, total->path, rank_of(context->definitions, lane));
        for (size_t rank = 0; rank < ranks; rank++) {
            bool is_slow = times.median > 0 && times.by_rank[rank] >= uneven * times.median;
            all[rank].time += times.by_rank[rank];
            all[rank].usual += times.median;
            all[rank].time_in_slow_paths += is_slow ? times.by_rank[rank] : 0;
            if (!is_slow || 20 * total->time < paths.items[0].time)
                continue;
            const char *name = path_name(context, total->path);
            all[rank].has_another |= all[rank].slow_function && all[rank].slow_function != name;
            all[rank].slow_function = name;
        }
        free(times.by_rank);
    }
    array_free(&paths);
    return all;
}

static bool is_slow_throughout(const struct slowness *slowness) {
    return slowness->has_another && slowness->time_in_slow_paths >= 0.9 * slowness->time;
}

/* tell_victims has said so if the core was lost. */
static void explain_slowness(const struct findings_context *context, const struct cause *cause,
                             buffer *text) {
    struct core_time core = core_time_of(context, cause->lane, cause->path);
    if (core.verdict == CORE_UNRECORDED)
        buffer_add(text, " That points to a larger share of the data, or to the machine: a slow or "
                         "shared core, or bad pinning.");
    else if (core.verdict != CORE_LOST)
        tell_core_time(context, core,
                       "it has a larger share of the data, or a slower core or memory", text);
}

static void find_odd_ranks(struct cause_context *causes) {
    struct findings_context *context = causes->context;
    struct candidate all = candidate_with_external_cause(context, EXTERNAL_CAUSE_NONE);
    if (!all.heaviest || !is_worth_saying(context, all.cost))
        return;
    struct slowness *slowness = measure_slowness(context, all.heaviest->lane);
    const struct slowness *worst = &slowness[rank_of_cause(causes, all.heaviest)];
    index_array ranks = {0};
    for (uint32_t rank = 0; rank < context->definitions->ranks.count && is_slow_throughout(worst);
         rank++)
        if (is_slow_throughout(&slowness[rank]))
            array_push(&ranks, rank);
    struct candidate candidate = {0};
    array_each(cause, &causes->causes->list)
        if (ranks.count > 0 && external_cause_of(context, cause) == EXTERNAL_CAUSE_NONE &&
            is_slow_throughout(&slowness[rank_of_cause(causes, cause)]))
            candidate_add(context, &candidate, cause);
    if (candidate.heaviest && is_worth_saying(context, candidate.cost)) {
        array_each(rank, &ranks)
            causes->is_odd[*rank] = true;
        struct finding *finding = add_finding(context, "odd_rank", candidate.cost);
        name_ranks(context, &ranks, &finding->title);
        buffer_format(
            &finding->title, " %s %s%.1f times the median in nearly every function%s",
            ranks.count > 1 ? "take" : "takes", ranks.count > 1 ? "about " : "",
            worst->time / worst->usual,
            others_wait(context, &candidate, (uint32_t)context->definitions->ranks.count));
        tell_victims(context, &candidate, ranks.count > 1 ? "them" : "it", finding);
        explain_slowness(context, candidate.heaviest, &finding->explanation);
    }
    array_free(&ranks);
    free(slowness);
}

static const char *name_of(const struct findings_context *context,
                           const struct candidate *candidate) {
    return is_spread_over_all(candidate) ? "various functions"
                                         : path_name(context, candidate->heaviest->path);
}

static void tell_of_threads(struct findings_context *context, const struct candidate *candidate) {
    const struct cause *cause = candidate->heaviest;
    const char *name = name_of(context, candidate);
    const struct rank *process = process_of(context->definitions, cause->lane);
    uint32_t threads = 0;
    rank_each_lane(lane, process)
        threads += busy_time(context, lane, cause->path) > 0;
    bool holds_lock =
        wait_at(diagnosis_of(context->trace)->log, cause->victim)->pattern == WAIT_LOCK;
    bool is_serial = holds_lock || threads <= 1;
    struct finding *finding =
        add_finding(context, is_serial ? "serialisation" : "imbalance", candidate->cost);
    if (holds_lock)
        buffer_format(&finding->title, "A thread holds a lock while it runs %s; the others wait",
                      name);
    else if (is_serial)
        buffer_format(&finding->title, "One thread runs %s alone; the others wait", name);
    else
        buffer_format(&finding->title, "Threads share %s unevenly; they wait", name);
    tell_victims(context, candidate, is_serial ? "it" : "each other", finding);
}

/* Nearly all that any rank spends in it adds to the run. */
static bool is_run_in_turn(struct cause_context *causes, uint32_t path,
                           const struct rank_times *times) {
    const struct findings_context *context = causes->context;
    if (times->most == 0 || times->sum < 1.8 * times->most)
        return false;
    if (!causes->critical_path.items) {
        struct report_request request = *context->request;
        request.selection = &(struct selection){.window = request.selection->window};
        causes->critical_path = rows_of_critical_path(&request);
    }
    double time = 0;
    array_each(row, &causes->critical_path)
        if (path_counted_for(context, row->path) == path &&
            times->by_rank[rank_of(context->definitions, row->lane)] > 0)
            time += row->weight;
    return time >= 0.8 * times->sum;
}

/* Lists the ranks that are at least half as far above the median as the costliest one. */
static index_array slow_ranks(const struct cause_context *causes, const struct rank_times *times,
                              uint32_t worst) {
    index_array ranks = {0};
    for (uint32_t rank = 0; rank < causes->context->definitions->ranks.count; rank++)
        if (rank == worst || (!causes->is_odd[rank] &&
                              2 * times->by_rank[rank] >= times->by_rank[worst] + times->median))
            array_push(&ranks, rank);
    return ranks;
}

/* By another path than this one, or only to call something else. */
static bool enters_otherwise(const struct findings_context *context, uint32_t lane, uint32_t path) {
    const struct paths *paths = context->trace->index->paths;
    uint32_t region = paths_get(paths, path)->region;
    array_each(total, &context->busy[lane]) {
        uint32_t frame = total->path == path ? PATH_ROOT : total->path;
        for (; frame != PATH_ROOT; frame = paths_get(paths, frame)->parent)
            if (paths_get(paths, frame)->region == region)
                return true;
    }
    return false;
}

/* A rank without exclusive time in a path may still enter the function. */
static bool most_may_enter(const struct findings_context *context, uint32_t path, uint32_t worst) {
    if (path == PATH_ROOT || hides_calls(context))
        return true;
    size_t others = 0;
    size_t entering = 0;
    for (uint32_t rank = 0; rank < context->definitions->ranks.count; rank++) {
        if (rank == worst || !is_compared_with(context, rank, worst))
            continue;
        others++;
        entering +=
            enters_otherwise(context, context->definitions->ranks.items[rank].first_lane, path);
    }
    return 2 * entering >= others;
}

static void tell_of_slow_ranks(struct cause_context *causes, const struct candidate *candidate,
                               const struct rank_times *times) {
    struct findings_context *context = causes->context;
    const char *name = name_of(context, candidate);
    uint32_t worst = rank_of_cause(causes, candidate->heaviest);
    index_array ranks = slow_ranks(causes, times, worst);
    bool is_one = ranks.count == 1;
    bool is_alone = times->by_rank[worst] > 100 * times->median;
    struct finding *finding =
        add_finding(context, is_alone ? "serialisation" : "imbalance", candidate->cost);
    name_ranks(context, &ranks, &finding->title);
    if (is_alone && most_may_enter(context, candidate->heaviest->path, worst))
        buffer_format(
            &finding->title, " %s %s more than the median in %s", is_one ? "spends" : "spend up to",
            ticks_text(context, (is_one ? times->by_rank[worst] : times->most) - times->median)
                .text,
            name);
    else if (is_alone)
        buffer_format(&finding->title, " %s %s in %s, which the median rank %s",
                      is_one ? "spends" : "spend up to",
                      ticks_text(context, is_one ? times->by_rank[worst] : times->most).text, name,
                      times->median > 0 ? "hardly does" : "never enters");
    else
        buffer_format(&finding->title, " %s %.1f times the median in %s",
                      is_one ? "spends" : "spend up to",
                      (is_one ? times->by_rank[worst] : times->most) / times->median, name);
    buffer_add(&finding->title, others_wait(context, candidate, times->ranks));
    tell_victims(context, candidate, is_one ? "it" : "them", finding);
    array_free(&ranks);
}

static void tell_of_missing_partner(struct findings_context *context,
                                    const struct candidate *candidate, double time,
                                    uint32_t ranks) {
    struct finding *finding = add_finding(context, "missing_partner", candidate->cost);
    name_lane(context, candidate->heaviest->lane, &finding->title);
    buffer_format(&finding->title, " spends %s in one %s whose partner the trace does not show%s",
                  ticks_text(context, time).text, path_name(context, candidate->heaviest->path),
                  others_wait(context, candidate, ranks));
    tell_victims(context, candidate, "it", finding);
}

static void tell_of_ranks(struct cause_context *causes, const struct candidate *candidate) {
    struct findings_context *context = causes->context;
    uint32_t path = candidate->heaviest->path;
    const char *name = name_of(context, candidate);
    uint32_t rank = rank_of_cause(causes, candidate->heaviest);
    struct rank_times times = rank_times_of(context, path, rank);
    double own = times.by_rank[rank];
    double unattributed = (double)unattributed_time(context, candidate->heaviest->lane, path);
    bool is_above_noise = is_worth_saying(context, candidate->cost / noise_allowance);
    struct finding *finding = NULL;
    if (own > times.median && 2 * unattributed > LARGER(own - times.median, own / 2)) {
        tell_of_missing_partner(context, candidate, unattributed, times.ranks);
    } else if (is_run_in_turn(causes, path, &times)) {
        finding = add_finding(context, "serialisation", candidate->cost);
        buffer_format(&finding->title, "The ranks run %s one after another, and wait", name);
    } else if (own > 0 && own >= uneven * times.median) {
        tell_of_slow_ranks(causes, candidate, &times);
    } else if (times.most > 0 && times.most >= uneven * uneven * times.least &&
               (is_above_noise || !candidate->has_callees)) {
        finding = add_finding(context, "imbalance", candidate->cost);
        buffer_format(&finding->title, "The ranks spend from %s to %s in %s, and wait",
                      ticks_text(context, times.least).text, ticks_text(context, times.most).text,
                      name);
    } else if (times.most > 0 && is_above_noise) {
        finding = add_finding(context, "imbalance", candidate->cost);
        buffer_format(
            &finding->title,
            "The ranks are late from %s in turn, though their totals are alike; they wait", name);
    }
    if (finding)
        tell_victims(context, candidate, "each other", finding);
    free(times.by_rank);
}

static int compare_candidates(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    /* Causes are listed in the order in which they arise, which no timing changes. */
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->heaviest, b->heaviest);
}

static bool is_left_to_tell(const struct cause_context *causes, const struct cause *cause) {
    return !causes->is_odd[rank_of_cause(causes, cause)] &&
           external_cause_of(causes->context, cause) == EXTERNAL_CAUSE_NONE;
}

static void roll_up_causes(struct cause_context *causes) {
    struct findings_context *context = causes->context;
    uint32_t count = paths_count(context->trace->index->paths);
    double *costs = memory_new(count, sizeof *costs);
    array_each(cause, &causes->causes->list)
        if (is_left_to_tell(causes, cause))
            costs[cause->path] += cost_of_cause(context, cause);
    context->counts_for = roll_up(context, costs, count);
    free(costs);
}

/* The causes on one lane that count for one path. Its waits are those of the costliest. */
struct merged_cause {
    struct cause sum;
    double most;
    bool has_callees;
};

static void merge_cause(const struct findings_context *context, struct merged_cause *merged,
                        const struct cause *cause) {
    struct cause before = merged->sum;
    if (cost_of_cause(context, cause) >= merged->most) {
        merged->most = cost_of_cause(context, cause);
        merged->sum = *cause;
    }
    merged->sum.path = path_counted_for(context, cause->path);
    merged->sum.direct = before.direct + cause->direct;
    merged->sum.indirect = before.indirect + cause->indirect;
    if (before.victim_kind == cause->victim_kind)
        merged->sum.victim_lead = before.victim_lead + cause->victim_lead;
    merged->has_callees |= merged->sum.path != cause->path;
}

static void find_candidate_paths(struct cause_context *causes) {
    struct findings_context *context = causes->context;
    KEYED(struct merged_cause) merged = {0};
    array_each(cause, &causes->causes->list) {
        uint64_t key = map_pair(cause->lane, path_counted_for(context, cause->path));
        if (is_left_to_tell(causes, cause))
            merge_cause(context, keyed_at(&merged, key, (struct merged_cause){0}), cause);
    }
    KEYED(struct candidate) candidates = {0};
    array_each(cause, &merged) {
        struct candidate *candidate = keyed_at(&candidates, cause->sum.path, (struct candidate){0});
        candidate_add(context, candidate, &cause->sum);
        candidate->has_callees |= cause->has_callees;
    }
    array_sort(&candidates, compare_candidates);
    for (size_t i = 0; i < SMALLER(candidates.count, MOST_CANDIDATES); i++) {
        const struct candidate *candidate = &candidates.items[i];
        const struct wait *victim =
            wait_at(diagnosis_of(context->trace)->log, candidate->heaviest->victim);
        unsigned pattern = victim->pattern;
        /* A wait with no partner blames only itself. */
        if (!is_worth_saying(context, candidate->cost) || victim->partner == NONE)
            continue;
        /* examine_messages says more of these. */
        if (is_spread_over_all(candidate) &&
            (pattern == WAIT_LATE_SENDER || pattern == WAIT_LATE_RECEIVER))
            continue;
        if (pattern == WAIT_OMP_BARRIER || pattern == WAIT_OMP_TASKWAIT || pattern == WAIT_LOCK)
            tell_of_threads(context, candidate);
        else
            tell_of_ranks(causes, candidate);
    }
    keyed_free(&candidates);
    keyed_free(&merged);
}

void examine_causes(struct findings_context *context) {
    const struct report_request *request = context->request;
    struct cause_context causes = {
        .context = context,
        .causes = causes_of(diagnosis_of(context->trace), request->selection, request->cancel),
        .is_odd = memory_new(context->definitions->ranks.count, sizeof(bool))};
    if (causes.causes) {
        find_odd_ranks(&causes);
        roll_up_causes(&causes);
        find_candidate_paths(&causes);
        array_free(&context->counts_for);
    }
    free(causes.is_odd);
    array_free(&causes.critical_path);
}
