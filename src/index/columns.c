#include "index/columns.h"

enum { TILE_BITS = 4, TILE_WIDTH = 1 << TILE_BITS };

/* One region's time in a few neighbouring columns. Tiles come into being when first added to, so a
 * row costs what it shows, however many regions the trace has and however many lanes are merged. */
struct tile {
    double times[TILE_WIDTH];
    uint32_t calls_begin; /* A bit for each column. */
    uint32_t region;
    uint32_t first_column;
};

struct sampler {
    struct bins bins;
    ticks width;
    ticks *edges;
    uint32_t tiles_across;
    uint32_t *shelf_of_region; /* Where the region's tiles are listed in `shelves`, or NONE. */
    index_array shelves;
    ARRAY(struct tile) tiles;
    double *unlisted; /* By column: busy time that summaries do not put down to a region. */
    double *most;     /* By column, while finishing. */
    uint32_t lanes;

    /* The lane at hand. */
    struct query *query;
    uint32_t lane;
    uint32_t depth;
    uint32_t column; /* Only moves forward. */
};

struct sampler *sampler_new(const struct definitions *definitions, struct bins bins) {
    struct sampler *sampler = memory_new(1, sizeof *sampler);
    sampler->bins = bins;
    sampler->width = bins_width(&bins);
    sampler->tiles_across = (bins.count + TILE_WIDTH - 1) / TILE_WIDTH;
    sampler->edges = memory_new(bins.count + 1, sizeof *sampler->edges);
    sampler->unlisted = memory_new(bins.count, sizeof *sampler->unlisted);
    sampler->most = memory_new(bins.count, sizeof *sampler->most);
    sampler->shelf_of_region =
        memory_new(definitions->regions.count, sizeof *sampler->shelf_of_region);
    memset(sampler->shelf_of_region, 0xff,
           definitions->regions.count * sizeof *sampler->shelf_of_region);
    for (uint32_t column = 0; column <= bins.count; column++)
        sampler->edges[column] = bins_edge(&bins, column);
    return sampler;
}

void sampler_free(struct sampler *sampler) {
    if (!sampler)
        return;
    array_free(&sampler->shelves);
    array_free(&sampler->tiles);
    free(sampler->edges);
    free(sampler->unlisted);
    free(sampler->most);
    free(sampler->shelf_of_region);
    free(sampler);
}

NEVER_INLINE static struct tile *new_tile(struct sampler *sampler, uint32_t region,
                                          uint32_t column) {
    if (sampler->shelf_of_region[region] == NONE) {
        sampler->shelf_of_region[region] = (uint32_t)sampler->shelves.count;
        for (uint32_t i = 0; i < sampler->tiles_across; i++)
            array_push(&sampler->shelves, NONE);
    }
    sampler->shelves.items[sampler->shelf_of_region[region] + column / TILE_WIDTH] =
        (uint32_t)sampler->tiles.count;
    array_push(&sampler->tiles,
               (struct tile){.region = region, .first_column = column - column % TILE_WIDTH});
    return array_last(&sampler->tiles);
}

static inline struct tile *add_time(struct sampler *sampler, uint32_t region, uint32_t column,
                                    double time) {
    uint32_t shelf = sampler->shelf_of_region[region];
    uint32_t known =
        LIKELY(shelf != NONE) ? sampler->shelves.items[shelf + column / TILE_WIDTH] : NONE;
    struct tile *tile =
        LIKELY(known != NONE) ? &sampler->tiles.items[known] : new_tile(sampler, region, column);
    tile->times[column % TILE_WIDTH] += time;
    return tile;
}

static inline uint32_t region_shown(const struct sampler *sampler, uint32_t id) {
    const struct paths *paths = sampler->query->index->paths;
    if (sampler->depth == INNERMOST)
        return paths_get(paths, id)->region;
    const struct path *frame = paths_get(paths, paths_ancestor(paths, id, sampler->depth));
    return frame->depth == sampler->depth ? frame->region : NONE;
}

/* Moves to the column in which a range begins, and returns the range's part in the window. */
static inline struct range start_at(struct sampler *sampler, struct range range) {
    range.begin = LARGER(range.begin, sampler->bins.window.begin);
    range.end = SMALLER(range.end, sampler->bins.window.end);
    while (range.begin < range.end && sampler->edges[sampler->column + 1] <= range.begin)
        sampler->column++;
    return range;
}

/* Takes from the front of `range` what lies in `column`, and returns its length. */
static inline double take_piece(const struct sampler *sampler, struct range *range,
                                uint32_t column) {
    ticks begin = range->begin;
    range->begin = SMALLER(range->end, sampler->edges[column + 1]);
    return (double)(range->begin - begin);
}

static inline void add_stretch(struct sampler *sampler, struct range stretch, uint32_t region,
                               bool call_begins) {
    struct range rest = start_at(sampler, stretch);
    uint32_t begins = call_begins && range_holds(sampler->bins.window, stretch.begin);
    if (begins && stretch.begin == stretch.end) { /* Its first callee begins on its tick. */
        start_at(sampler, (struct range){stretch.begin, stretch.begin + 1});
        add_time(sampler, region, sampler->column, 0)->calls_begin |=
            1U << sampler->column % TILE_WIDTH;
    }
    if (rest.begin >= rest.end)
        return;
    const ticks *edges = sampler->edges;
    uint32_t column = sampler->column;
    struct tile *tile = add_time(sampler, region, column, 0);
    tile->calls_begin |= begins << column % TILE_WIDTH;
    for (; edges[column + 1] < rest.end; column++) {
        tile->times[column % TILE_WIDTH] += (double)(edges[column + 1] - rest.begin);
        rest.begin = edges[column + 1];
        if (column % TILE_WIDTH == TILE_WIDTH - 1)
            tile = add_time(sampler, region, column + 1, 0);
    }
    tile->times[column % TILE_WIDTH] += (double)range_length(rest);
    sampler->column = column;
}

/* Adds the steps from `step` on that end within the sampler's column, and returns the first that
 * does not. The slowest frames are spent here. */
static const struct step *add_steps_in_column(struct sampler *sampler, const struct step *step,
                                              const struct step *last) {
    struct path_slot *const *slots = sampler->query->walker.slots.items;
    const uint32_t *shelf_of_region = sampler->shelf_of_region;
    const uint32_t *shelves = sampler->shelves.items;
    struct tile *tiles = sampler->tiles.items;
    const size_t across = sampler->column / TILE_WIDTH;
    const uint32_t within = sampler->column % TILE_WIDTH;
    const ticks column_end = sampler->edges[sampler->column + 1];
    if (step->time < sampler->edges[sampler->column] || sampler->width >= INT64_MAX)
        return step;
    for (; step < last && step[1].time < column_end; step++) {
        uint32_t region = slots[step->path]->region;
        if (region == NONE)
            continue;
        if (UNLIKELY(shelf_of_region[region] == NONE ||
                     shelves[shelf_of_region[region] + across] == NONE))
            break;
        struct tile *tile = &tiles[shelves[shelf_of_region[region] + across]];
        tile->times[within] += (double)(int64_t)(step[1].time - step->time);
        if (step->entered)
            tile->calls_begin |= 1U << within;
    }
    return step;
}

static void add_innermost_calls(struct sampler *sampler, const struct replay *replay, ticks end) {
    const struct step *last = replay->steps + replay->count - 1;
    for (const struct step *step = replay->steps; step <= last; step++) {
        if (step < last && step[1].time < sampler->edges[sampler->column + 1])
            step = add_steps_in_column(sampler, step, last);
        uint32_t region = walker_slot(&sampler->query->walker, step->path)->region;
        if (region != NONE)
            add_stretch(sampler, (struct range){step->time, step < last ? step[1].time : end},
                        region, step->entered > 0);
    }
}

static void add_calls_at_depth(struct sampler *sampler, const struct replay *replay, ticks end) {
    for (const struct step *step = replay->steps, *last = step + replay->count - 1; step <= last;
         step++) {
        const struct step *first = step;
        while (step < last && step[1].kept >= sampler->depth)
            step++;
        uint32_t region = region_shown(sampler, first->path);
        if (region != NONE)
            add_stretch(sampler, (struct range){first->time, step < last ? step[1].time : end},
                        region, first->entered && first->kept < sampler->depth);
    }
}

static void add_summary(struct sampler *sampler, const struct part *part) {
    const struct summary *summary = part->summary;
    struct range rest = start_at(sampler, part->range);
    for (uint32_t column = sampler->column; rest.begin < rest.end; column++) {
        double scale = take_piece(sampler, &rest, column) / WHOLE_SHARE;
        int unlisted = summary->busy;
        for (size_t i = 0; i < SUMMARY_PATHS && summary->shares[i] > 0; i++) {
            add_time(sampler, region_shown(sampler, summary->paths[i]), column,
                     scale * summary->shares[i]);
            unlisted -= summary->shares[i];
        }
        sampler->unlisted[column] += scale * unlisted;
    }
}

static void add_totals(struct sampler *sampler, const struct part *part) {
    struct range rest = start_at(sampler, part->range);
    for (uint32_t column = sampler->column; rest.begin < rest.end; column++) {
        double scale = take_piece(sampler, &rest, column) / (double)range_length(part->range);
        for (const struct total *total = part->totals; total < part->totals + part->total_count;
             total++) {
            uint32_t region = region_shown(sampler, total->path);
            if (region != NONE)
                add_time(sampler, region, column, scale * (double)total->time);
        }
    }
}

static enum visit add_part(void *context, const struct part *part) {
    struct sampler *sampler = context;
    if (cancelled(sampler->query->cancel))
        return VISIT_STOP;
    bool is_short = range_length(part->range) <= sampler->width;
    if (sampler->depth == INNERMOST && is_short) {
        add_summary(sampler, part);
    } else if (sampler->depth != INNERMOST && part->summary->floor >= sampler->depth) {
        uint32_t open =
            index_tree(sampler->query->index, sampler->lane)->leaves.items[part->first_leaf].path;
        add_stretch(sampler, part->range, region_shown(sampler, open), false);
    } else if (is_short && part->total_count > 0) {
        add_totals(sampler, part); /* A summary's few paths say little about their callers. */
    } else if (part->is_leaf) {
        const struct replay *replay = query_replay(sampler->query, sampler->lane, part->first_leaf);
        if (replay->count > 0)
            (sampler->depth == INNERMOST ? add_innermost_calls
                                         : add_calls_at_depth)(sampler, replay, part->range.end);
    } else {
        return VISIT_DESCEND;
    }
    return VISIT_NEXT;
}

void sampler_add(struct sampler *sampler, struct query *query, uint32_t lane, uint32_t depth) {
    sampler->query = query;
    sampler->lane = lane;
    sampler->depth = depth;
    sampler->column = 0;
    sampler->lanes++;
    tree_visit_window(index_tree(query->index, lane), sampler->bins.window, add_part, sampler);
}

static void weigh_tile(struct sampler *sampler, const struct tile *tile, struct column *columns) {
    uint32_t count = SMALLER(TILE_WIDTH, sampler->bins.count - tile->first_column);
    double *most = sampler->most + tile->first_column;
    double *busy = sampler->unlisted + tile->first_column;
    columns += tile->first_column;
    for (uint32_t i = 0; i < count; i++) {
        double time = tile->times[i];
        busy[i] += time;
        if (time > most[i] || (time == most[i] && time > 0 && tile->region < columns[i].region)) {
            most[i] = time;
            columns[i].region = tile->region;
            columns[i].call_begins = sampler->lanes == 1 && tile->calls_begin >> i & 1;
        }
    }
}

void sampler_finish(struct sampler *sampler, struct column *columns) {
    for (uint32_t column = 0; column < sampler->bins.count; column++)
        columns[column] = (struct column){.region = NONE};
    array_each(tile, &sampler->tiles) {
        weigh_tile(sampler, tile, columns);
        sampler->shelf_of_region[tile->region] = NONE;
    }
    for (uint32_t column = 0; column < sampler->bins.count; column++) {
        double available = (double)(sampler->edges[column + 1] - sampler->edges[column]) *
                           LARGER(sampler->lanes, 1);
        columns[column].busy = (float)(sampler->unlisted[column] / available);
        sampler->unlisted[column] = sampler->most[column] = 0;
    }
    sampler->tiles.count = sampler->shelves.count = 0;
    sampler->lanes = 0;
}
