#include "analysis/scaling/study_walk.h"
#include "analysis/waits/diagnosis.h"

/* A walk that passes each lane this often goes round in a ring. */
enum { MOST_VISITS = 4, SPARE_STEPS = 64 };

/* A step is the number of the partner's wait to go on from, or else this plus a vertex. */
#define STEP_ENDS ((uint64_t)1 << 62)

/* Where in the path the partner spent more time than the lane that waits. */
static uint32_t vertex_in_delay(struct cause_walker *walker, struct wait_ref ref,
                                const struct explanation *why) {
    const struct wait *wait = wait_at(diagnosis_of(walker->figures->request->trace)->log, ref);
    struct code_stretch found = {.path = why->path};
    ticks since = why->interval.since;
    if (is_main_thread(walker->query->index, wait->partner))
        found = code_stretch_in_excess(walker->query, why->path, wait->partner,
                                       (struct range){since, wait->span.end}, ref.lane,
                                       (struct range){since, wait->span.begin});
    return run_figures_vertex(walker->figures, &found);
}

static uint64_t work_out_step(struct cause_walker *walker, struct wait_ref ref) {
    const struct diagnosis *diagnosis = diagnosis_of(walker->figures->request->trace);
    struct explanation why = explain_wait(diagnosis, walker->query, ref);
    if (partner_was_held_up(&why))
        return why.largest_wait;
    if (why.path == NONE || partner_started_late(&why))
        return STEP_ENDS + NONE;
    return STEP_ENDS + vertex_in_delay(walker, ref, &why);
}

static uint64_t step_from(struct cause_walker *walker, struct wait_ref ref) {
    const struct diagnosis *diagnosis = diagnosis_of(walker->figures->request->trace);
    const struct wait *wait = wait_at(diagnosis->log, ref);
    if (wait->partner == NONE || wait->partner == ref.lane)
        return STEP_ENDS + NONE;
    uint64_t key = ref.number * diagnosis->log->lane_count + ref.lane;
    if (map_get(&walker->steps_by_wait, key) == MAP_ABSENT)
        map_put(&walker->steps_by_wait, key, work_out_step(walker, ref));
    return map_get(&walker->steps_by_wait, key);
}

static void add_link(struct run_figures *figures, struct wait_ref ref, chain_links *chain) {
    const struct trace *trace = figures->request->trace;
    const uint32_t *known = figures->wait_vertices[ref.lane];
    struct code_stretch by_path = {.path = wait_path(diagnosis_of(trace), ref.lane, ref.number)};
    uint32_t number = known && known[ref.number] != NONE ? known[ref.number]
                                                         : run_figures_vertex(figures, &by_path);
    const struct vertex *vertex = figures->study->vertices.items[number];
    uint32_t rank = rank_of(trace->definitions, ref.lane);
    /* The first stays by itself: it is where the time is lost. */
    if (chain->count < 2 || array_last(chain)->vertex != vertex)
        array_push(chain, (struct chain_link){.vertex = vertex, .first_rank = rank});
    struct chain_link *link = array_last(chain);
    link->pattern = wait_at(diagnosis_of(trace)->log, ref)->pattern;
    link->last_rank = rank;
    link->waits++;
}

struct walk_end walk_to_cause(struct cause_walker *walker, struct wait_ref wait,
                              chain_links *chain) {
    const struct trace *trace = walker->figures->request->trace;
    const struct wait_log *log = diagnosis_of(trace)->log;
    for (size_t steps = 0; steps < MOST_VISITS * log->lane_count + SPARE_STEPS; steps++) {
        add_link(walker->figures, wait, chain);
        walker->steps++;
        uint64_t step = step_from(walker, wait);
        uint32_t partner = wait_at(log, wait)->partner;
        if (step == STEP_ENDS + NONE)
            break;
        if (step >= STEP_ENDS)
            return (struct walk_end){(uint32_t)(step - STEP_ENDS),
                                     rank_of(trace->definitions, partner)};
        wait = (struct wait_ref){partner, step};
    }
    return (struct walk_end){NONE, NONE};
}
