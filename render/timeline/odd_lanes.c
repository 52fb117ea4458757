/* Finds odd lanes, which merging would hide. A lane is odd if its shares of the window are far from
 * the median for its sort of lane, while most lanes' shares are not. */
#include "render/timeline/parts.h"
#include "report/lanes.h"

#include <string.h>

/* An odd lane spends at least this share of the window otherwise than the median lane, */
static const float least_odd_distance = 0.05F;
/* and this many times as much as most do. */
static const float least_odd_factor = 5;

/* With fewer, no lane is the usual one. */
enum { FEWEST_COMPARED = 3 };

enum lane_sort sort_of_lane(const struct definitions *definitions, uint32_t lane) {
    if (definitions->lanes.items[lane].kind == LANE_GPU)
        return GPU_STREAMS;
    return is_main_lane(definitions, lane) && !definitions->habits.follows_cpus ? MAIN_THREADS
                                                                                : OTHER_THREADS;
}

static int compare_floats(const void *a, const void *b) {
    return COMPARE(*(const float *)a, *(const float *)b);
}

static float median(float *values, size_t count) {
    if (memcmp(values, values + 1, (count - 1) * sizeof *values) != 0) /* Most are all 0. */
        qsort(values, count, sizeof *values, compare_floats);
    return values[count / 2];
}

/* Leaves a weight above 0 for the odd lanes alone. A lane that works more than the others is the
 * likely cause of their waiting, so then only such lanes count. */
static void weigh_sort(const index_array *lanes, const struct signature *signatures,
                       float *weights) {
    float *values = memory_new(lanes->count, sizeof *values);
    float usual_work = 0;
    for (size_t part = 0; part < SIGNATURE_SIZE; part++) {
        for (size_t i = 0; i < lanes->count; i++)
            values[i] = signatures[lanes->items[i]].shares[part];
        float usual = median(values, lanes->count);
        usual_work = part == GROUP_APPLICATION ? usual : usual_work;
        for (size_t i = 0; part != GROUP_APPLICATION && i < lanes->count;
             i++) /* Its buckets count. */
            weights[lanes->items[i]] += fabsf(signatures[lanes->items[i]].shares[part] - usual) / 2;
    }
    for (size_t i = 0; i < lanes->count; i++)
        values[i] = weights[lanes->items[i]];
    float threshold = fmaxf(least_odd_distance, least_odd_factor * median(values, lanes->count));
    float much_work = usual_work + least_odd_distance / 2;
    bool has_cause = false;
    array_each(lane, lanes)
        has_cause |=
            weights[*lane] >= threshold && signatures[*lane].shares[GROUP_APPLICATION] > much_work;
    array_each(lane, lanes)
        if (weights[*lane] < threshold ||
            (has_cause && signatures[*lane].shares[GROUP_APPLICATION] <= much_work))
            weights[*lane] = 0;
    free(values);
}

void find_odd_lanes(struct timeline *timeline, const index_array *lanes,
                    const struct signature *signatures) {
    const struct definitions *definitions = timeline->trace->definitions;
    float *weights = memory_new(definitions->lanes.count, sizeof *weights);
    for (enum lane_sort sort = 0; sort < LANE_SORTS; sort++) {
        index_array peers = {0};
        array_each(lane, lanes)
            if (sort_of_lane(definitions, *lane) == sort)
                array_push(&peers, *lane);
        if (peers.count >= FEWEST_COMPARED)
            weigh_sort(&peers, signatures, weights);
        array_free(&peers);
    }
    array_each(lane, lanes) {
        uint32_t place = layout_band_of_row(&timeline->layout, timeline->rows.row_of_lane[*lane]);
        if (weights[*lane] == 0 || place == NONE)
            continue;
        struct band_survey *band = &timeline->survey.bands.items[place];
        band->is_odd = true;
        if (timeline->layout.merged &&
            (band->odd_lane == NONE || weights[*lane] > weights[band->odd_lane])) {
            band->lanes.items[0] = band->odd_lane = *lane;
            band->lanes.count = 1;
        }
    }
    free(weights);
}
