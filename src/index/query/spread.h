/* Goes through a lane's time over bins, and decodes only the leaves that a bin's edge cuts. It is
 * inline, so that the handler is called directly. */
#ifndef TVIEW_INDEX_QUERY_SPREAD_H
#define TVIEW_INDEX_QUERY_SPREAD_H

#include "index/query/bins.h"
#include "index/query/query.h"

struct spreading;

/* `amount` of the range's ticks are spent in the path. The range may reach beyond the window. */
typedef void spread_handler(struct spreading *spreading, struct range range, uint32_t path,
                            ticks amount);

/* Start zeroed, and set the fields up to `context`. */
struct spreading {
    struct query *query;
    uint32_t lane;
    const struct bins *bins;
    ticks blur; /* Nodes up to this length are not split. With 0, the result is exact. */
    void *context;
    uint32_t bin; /* The bin of the latest piece. */
    struct range bin_range;
};

/* The largest `blur` that a picture may use. */
static inline ticks picture_blur(const struct bins *bins) {
    enum { BLURRED_BINS = 3 };
    return BLURRED_BINS * SMALLER(bins_width(bins), UINT64_MAX / BLURRED_BINS);
}

/* Cuts the first bin's part off `rest`, a non-empty range in the window. Returns its length. */
static inline ticks spread_take_piece(struct spreading *spreading, struct range *rest) {
    ticks begin = rest->begin;
    if (!range_holds(spreading->bin_range, begin)) {
        spreading->bin = bins_find(spreading->bins, begin);
        spreading->bin_range = bins_range(spreading->bins, spreading->bin);
    }
    rest->begin = SMALLER(rest->end, spreading->bin_range.end);
    return rest->begin - begin;
}

/* Visits one node of the lane's tree, and spreads its time over the bins. */
static inline enum visit spread_part(struct spreading *spreading, const struct tree_node *part,
                                     spread_handler *spread) {
    if (cancelled(spreading->query->cancel))
        return VISIT_STOP;
    ticks length = range_length(part->range);
    struct range first_bin =
        bins_range(spreading->bins, bins_find(spreading->bins, part->range.begin));
    if (part->total_count > 0 &&
        (length <= spreading->blur || range_overlap(first_bin, part->range) == length)) {
        for (size_t i = 0; i < part->total_count; i++)
            spread(spreading, part->range, part->totals[i].path, part->totals[i].time);
        return VISIT_NEXT;
    }
    if (!part->is_leaf)
        return VISIT_DESCEND;
    const struct decoded_leaf *decoded =
        query_decode(spreading->query, spreading->lane, part->first_leaf);
    for (size_t i = 0; i < decoded->count; i++) {
        const struct step *step = &decoded->steps[i];
        struct range span = {step->time, i + 1 < decoded->count ? step[1].time : part->range.end};
        spread(spreading, span, step->path, range_length(span));
    }
    return VISIT_NEXT;
}

#endif
