/* Computes the figure at the end of each lane, such as "MPI 26%", which shows up an odd lane. */
#include "render/timeline/parts.h"

#include <string.h>

/* By which another group must exceed the common one, for a lane to name that. */
static const double clear_lead = 0.1;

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

/* Picks one group for all main threads, so that they compare. GROUP_COUNT if there is none. */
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

static struct figure figure_of(const double shares[GROUP_COUNT], enum lane_sort sort,
                               unsigned overhead) {
    /* A worker that stands in a barrier is not busy. */
    if (sort != MAIN_THREADS || overhead == GROUP_COUNT)
        return (struct figure){"busy", shares[GROUP_APPLICATION] + shares[GROUP_KERNEL] +
                                           shares[GROUP_COPY]};
    /* A low figure would pass for work on a lane that loses its time to another group. */
    for (unsigned group = 0; group < GROUP_COUNT; group++)
        if (is_overhead(group) && shares[group] > shares[overhead] + clear_lead)
            overhead = group;
    return (struct figure){group_names[overhead], shares[overhead]};
}

/* A band of several lanes has their mean, like its ink. */
void find_figures(struct timeline *timeline, const index_array *lanes,
                  const struct signature *signatures) {
    const struct definitions *definitions = timeline->trace->definitions;
    unsigned overhead = largest_overhead(definitions, lanes, signatures);
    array_each(band, &timeline->survey.bands) {
        double shares[GROUP_COUNT] = {0};
        size_t count = 0;
        array_each(lane, &band->lanes) {
            count += index_tree(timeline->trace->index, *lane)->events > 0;
            for (size_t group = 0; group < GROUP_COUNT; group++)
                shares[group] += signatures[*lane].shares[group];
        }
        for (size_t group = 0; group < GROUP_COUNT; group++)
            shares[group] /= (double)LARGER(count, 1);
        if (band->depth == INNERMOST && count > 0)
            band->figure =
                figure_of(shares, sort_of_lane(definitions, band->lanes.items[0]), overhead);
    }
}
