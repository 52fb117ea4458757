#include "index/columns.h"

/* Past this many, shares of one region in one column are added up before more are taken. */
enum { SHARES_WORTH_MERGING = 1 << 18 };

/* Some of a region's time in a column. */
struct share {
    double time;
    uint32_t region;
    uint32_t column;
    uint32_t next; /* In the same column. */
    bool call_begins;
};

typedef ARRAY(struct share) share_array;

struct sampler {
    struct bins bins;
    ticks width;
    ticks *edges;
    uint32_t *first_share; /* By column. */
    double *busy;          /* By column. */
    share_array shares;
    share_array merged;
    size_t merge_at;
    uint32_t *latest_share; /* By region; believed only if that share agrees. */
    uint32_t lanes;

    /* The lane at hand. */
    struct query *query;
    uint32_t lane;
    uint32_t depth;
    uint32_t column; /* Only moves forward. */
};

static void start_row(struct sampler *sampler) {
    for (uint32_t column = 0; column < sampler->bins.count; column++) {
        sampler->first_share[column] = NONE;
        sampler->busy[column] = 0;
    }
    sampler->shares.count = 0;
    sampler->merge_at = SHARES_WORTH_MERGING;
    sampler->lanes = 0;
}

struct sampler *sampler_new(const struct definitions *definitions, struct bins bins) {
    struct sampler *sampler = memory_new(1, sizeof *sampler);
    sampler->bins = bins;
    sampler->width = bins_width(&bins);
    sampler->edges = memory_new(bins.count + 1, sizeof *sampler->edges);
    sampler->first_share = memory_new(bins.count, sizeof *sampler->first_share);
    sampler->busy = memory_new(bins.count, sizeof *sampler->busy);
    sampler->latest_share = memory_new(definitions->regions.count, sizeof *sampler->latest_share);
    for (uint32_t column = 0; column <= bins.count; column++)
        sampler->edges[column] = bins_edge(&bins, column);
    start_row(sampler);
    return sampler;
}

void sampler_free(struct sampler *sampler) {
    if (!sampler)
        return;
    array_free(&sampler->shares);
    array_free(&sampler->merged);
    free(sampler->edges);
    free(sampler->first_share);
    free(sampler->busy);
    free(sampler->latest_share);
    free(sampler);
}

/* Returns NULL unless the region's latest share in `shares` is in this column. */
static inline struct share *latest_share(const struct sampler *sampler, const share_array *shares,
                                         uint32_t column, uint32_t region) {
    uint32_t latest = sampler->latest_share[region];
    if (latest < shares->count && shares->items[latest].column == column &&
        shares->items[latest].region == region)
        return &shares->items[latest];
    return NULL;
}

static inline struct share *share_of(struct sampler *sampler, share_array *shares, uint32_t column,
                                     uint32_t region) {
    struct share *share = latest_share(sampler, shares, column, region);
    if (share)
        return share;
    sampler->latest_share[region] = (uint32_t)shares->count;
    array_push(shares, (struct share){0, region, column, sampler->first_share[column], false});
    sampler->first_share[column] = sampler->latest_share[region];
    return array_last(shares);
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
    call_begins &= range_holds(sampler->bins.window, stretch.begin);
    if (call_begins && stretch.begin == stretch.end) { /* Its first callee begins on its tick. */
        start_at(sampler, (struct range){stretch.begin, stretch.begin + 1});
        share_of(sampler, &sampler->shares, sampler->column, region)->call_begins = true;
    }
    for (uint32_t column = sampler->column; rest.begin < rest.end; column++) {
        double time = take_piece(sampler, &rest, column);
        struct share *share = share_of(sampler, &sampler->shares, column, region);
        share->time += time;
        share->call_begins |= call_begins;
        sampler->busy[column] += time;
        call_begins = false;
    }
}

static void add_leaf(struct sampler *sampler, const struct part *leaf) {
    const struct replay *replay = query_replay(sampler->query, sampler->lane, leaf->first_leaf);
    for (size_t i = 0; i < replay->count; i++) {
        const struct step *step = &replay->steps[i];
        while (i + 1 < replay->count && replay->steps[i + 1].path == step->path &&
               !replay->steps[i + 1].entered)
            i++;
        ticks until = i + 1 < replay->count ? replay->steps[i + 1].time : leaf->range.end;
        uint32_t region = region_shown(sampler, step->path);
        bool call_begins =
            step->entered && (sampler->depth == INNERMOST || step->kept < sampler->depth);
        if (region != NONE)
            add_stretch(sampler, (struct range){step->time, until}, region, call_begins);
    }
}

static void add_summary(struct sampler *sampler, const struct part *part) {
    const struct summary *summary = part->summary;
    struct range rest = start_at(sampler, part->range);
    for (uint32_t column = sampler->column; rest.begin < rest.end; column++) {
        double scale = take_piece(sampler, &rest, column) / WHOLE_SHARE;
        for (size_t i = 0; i < SUMMARY_PATHS && summary->shares[i] > 0; i++)
            share_of(sampler, &sampler->shares, column, region_shown(sampler, summary->paths[i]))
                ->time += scale * summary->shares[i];
        sampler->busy[column] += scale * summary->busy;
    }
}

static void add_totals(struct sampler *sampler, const struct part *part) {
    struct range rest = start_at(sampler, part->range);
    for (uint32_t column = sampler->column; rest.begin < rest.end; column++) {
        double scale = take_piece(sampler, &rest, column) / (double)range_length(part->range);
        for (const struct total *total = part->totals; total < part->totals + part->total_count;
             total++) {
            uint32_t region = region_shown(sampler, total->path);
            if (region == NONE || total->time == 0)
                continue;
            share_of(sampler, &sampler->shares, column, region)->time +=
                scale * (double)total->time;
            sampler->busy[column] += scale * (double)total->time;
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
        add_leaf(sampler, part);
    } else {
        return VISIT_DESCEND;
    }
    return VISIT_NEXT;
}

/* Leaves one share for each region in each column. */
static void merge_shares(struct sampler *sampler) {
    share_array old = sampler->shares;
    sampler->shares = sampler->merged;
    sampler->shares.count = 0;
    for (uint32_t column = 0; column < sampler->bins.count; column++) {
        uint32_t first = sampler->first_share[column];
        sampler->first_share[column] = NONE;
        for (uint32_t i = first; i != NONE; i = old.items[i].next) {
            struct share *share = share_of(sampler, &sampler->shares, column, old.items[i].region);
            share->time += old.items[i].time;
            share->call_begins |= old.items[i].call_begins;
        }
    }
    sampler->merged = old;
    sampler->merge_at = 2 * sampler->shares.count + SHARES_WORTH_MERGING;
}

void sampler_add(struct sampler *sampler, struct query *query, uint32_t lane, uint32_t depth) {
    if (sampler->shares.count >= sampler->merge_at)
        merge_shares(sampler);
    sampler->query = query;
    sampler->lane = lane;
    sampler->depth = depth;
    sampler->column = 0;
    sampler->lanes++;
    tree_visit_window(index_tree(query->index, lane), sampler->bins.window, add_part, sampler);
}

void sampler_finish(struct sampler *sampler, struct column *columns) {
    merge_shares(sampler);
    for (uint32_t column = 0; column < sampler->bins.count; column++) {
        struct share best = {.region = NONE};
        for (uint32_t i = sampler->first_share[column]; i != NONE;
             i = sampler->shares.items[i].next) {
            const struct share *share = &sampler->shares.items[i];
            if (share->time > best.time ||
                (share->time == best.time && best.time > 0 && share->region < best.region))
                best = *share;
        }
        double available = (double)(sampler->edges[column + 1] - sampler->edges[column]) *
                           LARGER(sampler->lanes, 1);
        columns[column] = (struct column){best.region, (float)(sampler->busy[column] / available),
                                          best.call_begins && sampler->lanes == 1, false};
    }
    start_row(sampler);
}
