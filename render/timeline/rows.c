#include "render/timeline/rows.h"

#include "index/gpu/streams.h"
#include "report/lanes.h"

/* No device runs more kernels at once: a deeper stream has lost its leaves. */
enum { MOST_KERNELS_AT_ONCE = 128 };

/* A lane keeps two lines and a gap before any stack opens. One level would tell nothing new. */
enum { LINES_PER_LANE = 3, FEWEST_OPEN_LEVELS = 2 };

/* Stack rows are drawn from the nodes' totals. A longer lane without any is too slow to open. */
enum { MOST_EVENTS_WITHOUT_TOTALS = 500000, PROBED_NODES = 16 };

typedef ARRAY(struct row) row_array;

struct grouping {
    struct rows *rows;
    const struct definitions *definitions;
    const struct view *view;
    row_array units;     /* Rows, before pinning and before stacks are opened. */
    uint32_t open_depth; /* The depth of stacks that open by themselves. */
};

void rows_free(struct rows *rows) {
    array_free(&rows->list);
    array_free(&rows->lanes);
    free(rows->row_of_lane);
}

static bool is_shown(const struct grouping *grouping, uint32_t lane) {
    const struct lane *about = &grouping->definitions->lanes.items[lane];
    return about->kind != LANE_METRIC &&
           rank_set_holds(&grouping->view->selection.ranks, about->rank);
}

static bool has_several_timelines(const struct definitions *definitions, const struct rank *rank) {
    return rank->lane_count > 1 &&
           definitions->lanes.items[rank->first_lane + 1].kind != LANE_METRIC;
}

/* Counts the lanes of each unit; `unit_of_lane` says which that is. */
static void form_units(struct grouping *grouping, uint32_t *unit_of_lane) {
    const struct definitions *definitions = grouping->definitions;
    const struct view *view = grouping->view;
    struct map unit_by_owner = {0};
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++) {
        unit_of_lane[lane] = NONE;
        if (!is_shown(grouping, lane))
            continue;
        const struct rank *rank = process_of(definitions, lane);
        bool pinned = id_set_holds(&view->pinned_lanes, lane);
        enum row_kind kind = ROW_LANE;
        if (!pinned && id_set_holds(&view->folded_nodes, rank->node))
            kind = ROW_FOLDED_NODE;
        else if (!pinned && id_set_holds(&view->folded_ranks, rank_of(definitions, lane)) &&
                 has_several_timelines(definitions, rank))
            kind = ROW_FOLDED_RANK;
        uint64_t owner =
            map_pair(kind, kind == ROW_FOLDED_NODE ? rank->node : rank_of(definitions, lane));
        bool is_new = kind == ROW_LANE || map_add(&unit_by_owner, owner, grouping->units.count);
        if (is_new)
            array_push(&grouping->units, (struct row){.kind = kind});
        uint32_t unit =
            is_new ? (uint32_t)grouping->units.count - 1 : map_index(&unit_by_owner, owner);
        unit_of_lane[lane] = unit;
        if (unit < grouping->units.count)
            grouping->units.items[unit].count++;
    }
    map_free(&unit_by_owner);
}

static void list_lanes(struct grouping *grouping, const uint32_t *unit_of_lane,
                       const double *weights) {
    index_array *lanes = &grouping->rows->lanes;
    array_each(unit, &grouping->units) {
        unit->first = (uint32_t)lanes->count;
        lanes->count += unit->count;
        unit->count = 0;
    }
    array_reserve(lanes, lanes->count);
    for (uint32_t lane = 0; lane < grouping->definitions->lanes.count; lane++) {
        if (unit_of_lane[lane] >= grouping->units.count)
            continue;
        struct row *unit = &grouping->units.items[unit_of_lane[lane]];
        lanes->items[unit->first + unit->count++] = lane;
        if (weights)
            unit->weight = LARGER(unit->weight, weights[lane]);
    }
}

static int compare_heaviest_first(const void *left, const void *right) {
    const struct row *a = left;
    const struct row *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->first, b->first);
}

static bool stack_is_quick(const struct tree *tree) {
    const node_array *nodes = &tree->levels[0];
    for (size_t i = 0; tree->events > MOST_EVENTS_WITHOUT_TOTALS && i < PROBED_NODES; i++)
        if (nodes->items[(2 * i + 1) * nodes->count / (2 * PROBED_NODES)].total_count == 0)
            return false;
    return true;
}

/* How many rows a unit's stack gets. A stream whose kernels overlap is open whatever the room,
 * since one row would hide some of them. */
static uint32_t stack_rows_of(const struct grouping *grouping, const struct index *index,
                              const struct row *unit, uint32_t open_depth) {
    const struct expansion *expansion = &grouping->view->expansion;
    uint32_t lane = grouping->rows->lanes.items[unit->first];
    bool is_stream = index->definitions->lanes.items[lane].kind == LANE_GPU;
    if (unit->kind != ROW_LANE)
        return 0;
    if (id_set_holds(&expansion->opened, lane))
        return index_tree(index, lane)->deepest;
    if (expansion->is_manual || (!is_stream && open_depth == 0) ||
        id_set_holds(&expansion->closed, lane))
        return 0;
    const struct tree *tree = index_tree(index, lane);
    if (tree->deepest < FEWEST_OPEN_LEVELS)
        return 0;
    if (is_stream)
        return stream_overlaps(index, lane) && tree->deepest <= MOST_KERNELS_AT_ONCE ? tree->deepest
                                                                                     : 0;
    return stack_is_quick(tree) ? SMALLER(tree->deepest, open_depth) : 0;
}

/* The greatest depth to which all stacks fit. None opens while rows could still come and move. */
static uint32_t depth_with_room(const struct grouping *grouping, const struct trace *trace,
                                int lines) {
    const struct view *view = grouping->view;
    size_t for_lanes = LINES_PER_LANE * grouping->units.count;
    if (!trace_is_loaded(trace) || view->row_limit > 0 || for_lanes > (size_t)lines)
        return 0;
    uint32_t depth = FEWEST_OPEN_LEVELS;
    for (; depth <= (uint32_t)lines; depth++) {
        size_t needed = for_lanes;
        array_each(unit, &grouping->units)
            needed += stack_rows_of(grouping, trace->index, unit, depth);
        if (needed > (size_t)lines + 1) /* The last lane needs no gap. */
            break;
    }
    return depth > FEWEST_OPEN_LEVELS ? depth - 1 : 0;
}

static void add_rows(const struct grouping *grouping, const struct trace *trace, bool pinned) {
    struct rows *rows = grouping->rows;
    array_each(unit, &grouping->units) {
        uint32_t lane = rows->lanes.items[unit->first];
        if (id_set_holds(&grouping->view->pinned_lanes, lane) != pinned)
            continue;
        for (uint32_t i = 0; i < unit->count; i++)
            rows->row_of_lane[rows->lanes.items[unit->first + i]] = (uint32_t)rows->list.count;
        array_push(&rows->list, *unit);
        uint32_t count = stack_rows_of(grouping, trace->index, unit, grouping->open_depth);
        uint32_t deepest = count > 0 ? index_tree(trace->index, lane)->deepest : 0;
        for (uint32_t depth = 1; depth <= count; depth++)
            array_push(&rows->list,
                       (struct row){.kind = ROW_STACK,
                                    .first = unit->first,
                                    .count = 1,
                                    .depth = depth,
                                    .deepest = depth == count && count < deepest ? deepest : 0});
    }
}

void rows_build(struct rows *rows, const struct trace *trace, const struct view *view,
                const double *weights, int lines) {
    struct grouping grouping = {.rows = rows, .definitions = trace->definitions, .view = view};
    rows->row_of_lane = memory_resize(rows->row_of_lane, trace->definitions->lanes.count,
                                      sizeof *rows->row_of_lane);
    rows->list.count = 0;
    rows->lanes.count = 0;
    rows->sorted = weights != NULL;
    form_units(&grouping, rows->row_of_lane);
    list_lanes(&grouping, rows->row_of_lane, weights);
    if (weights)
        array_sort(&grouping.units, compare_heaviest_first);
    grouping.open_depth = depth_with_room(&grouping, trace, lines);
    add_rows(&grouping, trace, true);
    rows->pinned = (uint32_t)rows->list.count;
    add_rows(&grouping, trace, false);
    array_free(&grouping.units);
}

uint32_t rows_find(const struct rows *rows, struct spot spot) {
    uint32_t row = rows->row_of_lane[spot.lane];
    if (row == NONE || (size_t)row + spot.depth >= rows->list.count)
        return row;
    const struct row *below = &rows->list.items[row + spot.depth];
    return below->kind == ROW_STACK && below->first == rows->list.items[row].first
               ? row + spot.depth
               : row;
}

/* Without MPI, processes are better known by their names, such as lo2s's "cpu 3". */
static void rank_name(const struct definitions *definitions, uint32_t rank, buffer *text) {
    const char *name = definitions->ranks.items[rank].name;
    if (!definitions->has_mpi && definitions->ranks.count > 1 && *name)
        buffer_add(text, name);
    else
        buffer_format(text, "rank %u", rank);
}

void lane_own_name(const struct definitions *definitions, uint32_t lane, buffer *text) {
    const struct lane *about = &definitions->lanes.items[lane];
    if (about->kind == LANE_GPU && definitions->devices.items[about->device].adds_to_streams)
        buffer_format(text, "%s ", definitions->devices.items[about->device].name);
    if (*about->name)
        buffer_add(text, about->name);
    else
        buffer_format(text, "%s %u", about->kind == LANE_GPU ? "stream" : "thread",
                      lane - main_lane_of(definitions, lane));
}

void lane_name(const struct definitions *definitions, uint32_t lane, buffer *text) {
    rank_name(definitions, rank_of(definitions, lane), text);
    if (!is_main_lane(definitions, lane)) {
        buffer_add(text, " ");
        lane_own_name(definitions, lane, text);
    }
}

void row_label(const struct rows *rows, const struct definitions *definitions, uint32_t row,
               bool in_full, buffer *text) {
    const struct row *about = &rows->list.items[row];
    uint32_t lane = row_lane(rows, row);
    uint32_t rank = rank_of(definitions, lane);
    bool stands_alone = rows->sorted || row < rows->pinned;
    if (about->kind == ROW_STACK) {
        bool on_stream = definitions->lanes.items[lane].kind == LANE_GPU;
        buffer_format(text, on_stream ? "      slot %u" : "    depth %u", about->depth);
        if (about->deepest)
            buffer_format(text, "/%u", about->deepest);
    } else if (about->kind == ROW_FOLDED_NODE) {
        buffer_format(text, "▸ %s", definitions->nodes.items[definitions->ranks.items[rank].node]);
    } else if (about->kind == ROW_FOLDED_RANK) {
        buffer_add(text, "▸ ");
        rank_name(definitions, rank, text);
    } else if (is_main_lane(definitions, lane)) {
        bool has_children =
            !stands_alone && has_several_timelines(definitions, &definitions->ranks.items[rank]);
        buffer_add(text, row < rows->pinned ? "• " : has_children ? "▾ " : "  ");
        rank_name(definitions, rank, text);
    } else {
        if (in_full || stands_alone)
            buffer_format(text, "%s%u ", row < rows->pinned ? "• " : "  ", rank);
        else
            buffer_add(text, "    ");
        lane_own_name(definitions, lane, text);
    }
}
