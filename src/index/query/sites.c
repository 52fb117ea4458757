#include "index/query/sites.h"

#include "index/query/leaf_scan.h"
#include "otf2/events/fields.h"

bool call_owns_event(struct query *query, const struct call *call, position end) {
    if (end == NO_POSITION)
        return false;
    const struct decoded_leaf *decoded = query_decode(query, call->lane, end / POSITIONS_PER_LEAF);
    size_t place = end % POSITIONS_PER_LEAF;
    if (place >= SMALLER(decoded->count, decoded->batch.count))
        return false;
    const struct event *event = &decoded->batch.events[place];
    if (event->kind != EVENT_CONTEXT_ENTER && event->kind != EVENT_CONTEXT_LEAVE)
        return true;
    return end == (event->kind == EVENT_CONTEXT_ENTER ? call->enter : call->leave) &&
           event_names_region(&decoded->batch, event,
                              paths_get(query->index->paths, call->path)->region);
}

struct call_site site_of_call(struct query *query, const struct call *call) {
    if (!call_owns_event(query, call, call->enter))
        return (struct call_site){0};
    const struct batch *batch =
        &query_decode(query, call->lane, call->enter / POSITIONS_PER_LEAF)->batch;
    return read_call_site(batch, &batch->events[call->enter % POSITIONS_PER_LEAF]);
}

struct site_totals {
    const struct index *index;
    struct range window;
    piece_handler *handle;
    void *context;
    code_stretches stretches;
    struct map by_key;
    struct code_stretch open;
    ticks since;
    uint32_t mpi_path; /* The latest MPI call, which keeps its site when a callee returns. */
    struct call_site mpi_site;
};

static void close_stretch(struct site_totals *totals, ticks time, struct sited_call next) {
    struct code_stretch *open = &totals->open;
    struct range piece = range_within((struct range){totals->since, time}, totals->window);
    ticks length = range_length(piece);
    totals->since = time;
    if (length == 0)
        return;
    open->next = open->own.id ? (struct sited_call){0} : next;
    uint32_t number = map_index(&totals->by_key, stretch_key(open));
    if (number >= totals->stretches.count) {
        number = (uint32_t)totals->stretches.count;
        map_put(&totals->by_key, stretch_key(open), number);
        array_push(&totals->stretches, *open);
    }
    struct code_stretch *sum = &totals->stretches.items[number];
    sum->time += length;
    if (length > sum->longest) {
        sum->longest = length;
        sum->previous = open->previous;
        sum->next = open->next;
    }
    if (totals->handle)
        totals->handle(totals->context, number, piece);
}

/* `region` is that of a call that begins, or else REGION_UNDEFINED. */
static void change_path(struct site_totals *totals, ticks time, uint32_t path, uint32_t region,
                        struct call_site site) {
    bool is_mpi = totals->index->definitions->regions.items[region].group == GROUP_MPI;
    struct sited_call entered = {is_mpi || site.id ? region : REGION_UNDEFINED, site};
    close_stretch(totals, time, entered);
    if (is_mpi) {
        totals->mpi_path = path;
        totals->mpi_site = site;
    }
    totals->open.path = path;
    totals->open.own = path == totals->mpi_path ? totals->mpi_site : site;
    if (is_call(entered))
        totals->open.previous = entered;
}

static bool take_step(void *context, const struct decoded_leaf *decoded, size_t number) {
    struct site_totals *totals = context;
    const struct step *step = &decoded->steps[number];
    bool ends_lane = number >= decoded->batch.count;
    if (step->path == totals->open.path && !ends_lane)
        return false;
    if (!ends_lane && step->entered > 0 && step->path != PATH_ROOT)
        change_path(totals, step->time, step->path,
                    paths_get(totals->index->paths, step->path)->region,
                    read_call_site(&decoded->batch, &decoded->batch.events[number]));
    else
        change_path(totals, step->time, step->path, REGION_UNDEFINED, (struct call_site){0});
    return ends_lane || step->time >= totals->window.end;
}

static void take_move(void *context, ticks time, const struct path_slot *top, uint32_t kept,
                      uint32_t entered) {
    (void)kept;
    struct site_totals *totals = context;
    bool begins_call = entered > 0 && top->path != PATH_ROOT;
    if (top->path != totals->open.path)
        change_path(totals, time, top->path, begins_call ? top->region : REGION_UNDEFINED,
                    (struct call_site){0});
}

/* With no sites to read, the events need not be stored. */
INLINE_CALLS static void leaf_scan_from(struct query *query, uint32_t lane, size_t leaf,
                                        struct site_totals *totals) {
    const struct tree *tree = index_tree(query->index, lane);
    for (; leaf < tree_leaf_count(tree) && totals->since < totals->window.end; leaf++)
        scan_leaf_events(query, lane, leaf, (struct scan_handlers){.move = take_move}, totals);
    close_stretch(totals, tree_range(tree).end, (struct sited_call){0});
}

static bool changes_path(void *context, const struct decoded_leaf *decoded, size_t step) {
    (void)context;
    return decoded->steps[step].path != decoded_leaf_path_before(decoded, step);
}

code_stretches code_pieces_of(struct query *query, uint32_t lane, struct range window,
                              piece_handler *handle, void *context) {
    const struct tree *tree = index_tree(query->index, lane);
    if (tree->events == 0)
        return (code_stretches){0};
    struct site_totals totals = {.index = query->index,
                                 .window = window,
                                 .handle = handle,
                                 .context = context,
                                 .open.path = PATH_ROOT,
                                 .since = tree_range(tree).begin,
                                 .mpi_path = NONE};
    position start = query_step_before(query, lane, window.begin);
    if (start != NO_POSITION)
        start =
            query_search(query, lane, start, BACKWARD, &(struct search){.accept = changes_path});
    start = start == NO_POSITION ? 0 : start;
    if (has_call_sites(query->index->archive))
        query_search(query, lane, start, FORWARD,
                     &(struct search){.accept = take_step, .context = &totals});
    else
        leaf_scan_from(query, lane, start / POSITIONS_PER_LEAF, &totals);
    map_free(&totals.by_key);
    return totals.stretches;
}

struct code_stretch code_stretch_in_excess(struct query *query, uint32_t path, uint32_t lane,
                                           struct range window, uint32_t other_lane,
                                           struct range other_window) {
    code_stretches own = code_pieces_of(query, lane, window, NULL, NULL);
    code_stretches others = {0};
    if (other_lane != NONE)
        others = code_pieces_of(query, other_lane, other_window, NULL, NULL);
    struct code_stretch found = {.path = path};
    array_each(stretch, &own) {
        if (stretch->path != path)
            continue;
        array_each(other, &others)
            if (stretch_key(stretch) == stretch_key(other))
                stretch->time -= SMALLER(stretch->time, other->time);
        if (stretch->time > found.time)
            found = *stretch;
    }
    array_free(&own);
    array_free(&others);
    return found;
}
