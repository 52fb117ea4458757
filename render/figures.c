/* The figure that each lane ends in, so that the odd one shows with no key pressed. */
#include "render/parts.h"

#include <string.h>

struct short_text share_text(double share) {
    struct short_text text;
    bool is_slight = share > 0 && share < 0.005;
    snprintf(text.text, sizeof text.text, "%s%.0f%%", is_slight ? "<" : "",
             is_slight ? 1 : round(100 * share));
    return text;
}

static bool is_overhead(unsigned group) {
    return group != GROUP_APPLICATION && group != GROUP_KERNEL && group != GROUP_COPY &&
           group != GROUP_TRACER;
}

int figure_width_for(const struct definitions *definitions) {
    size_t longest = strlen("busy");
    array_each(region, &definitions->regions)
        if (is_overhead(region->group))
            longest = LARGER(longest, strlen(group_names[region->group]));
    return (int)(longest + strlen("  100%"));
}

/* The same for all main threads, so that they can be compared. GROUP_COUNT if they have none. */
static unsigned largest_overhead(const struct definitions *definitions, const index_array *lanes,
                                 const struct signature *signatures) {
    double sums[GROUP_COUNT + 1] = {0};
    array_each(lane, lanes)
        for (size_t group = 0;
             group < GROUP_COUNT && sort_of_lane(definitions, *lane) == MAIN_THREADS; group++)
            sums[group] += signatures[*lane].shares[group];
    unsigned largest = GROUP_COUNT;
    for (unsigned group = 0; group < GROUP_COUNT; group++)
        largest = is_overhead(group) && sums[group] > sums[largest] ? group : largest;
    return largest;
}

static struct figure figure_of(const struct signature *signature, enum lane_sort sort,
                               unsigned overhead) {
    const float *shares = signature->shares;
    if (sort == MAIN_THREADS && overhead < GROUP_COUNT)
        return (struct figure){group_names[overhead], shares[overhead]};
    /* A worker that stands in a barrier is not busy. */
    return (struct figure){"busy", (double)shares[GROUP_APPLICATION] + shares[GROUP_KERNEL] +
                                       shares[GROUP_COPY]};
}

/* A band of several lanes has the mean of those that are of the first one's sort. */
void find_figures(struct timeline *timeline, const index_array *lanes,
                  const struct signature *signatures) {
    const struct definitions *definitions = timeline->trace->definitions;
    unsigned overhead = largest_overhead(definitions, lanes, signatures);
    for (size_t band = 0; band < timeline->survey.bands.count; band++) {
        uint32_t depth;
        index_array own = band_lanes(timeline, band, &depth);
        enum lane_sort sort = sort_of_lane(definitions, own.items[0]);
        struct figure *mean = &timeline->survey.bands.items[band].figure;
        size_t count = 0;
        array_each(lane, &own) {
            if (depth != INNERMOST || sort_of_lane(definitions, *lane) != sort ||
                index_tree(timeline->trace->index, *lane)->events == 0)
                continue;
            struct figure figure = figure_of(&signatures[*lane], sort, overhead);
            *mean = (struct figure){figure.name, mean->share + figure.share};
            count++;
        }
        mean->share /= (double)LARGER(count, 1);
        array_free(&own);
    }
}
