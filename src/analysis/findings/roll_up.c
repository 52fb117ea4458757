#include "analysis/findings/roll_up.h"

/* These sum only the costs that are too small for a finding. */
struct small_costs {
    double inclusive;
    double in_main_callees; /* In those that count, and have a quarter of `inclusive`. */
    double gathered;        /* From the paths that have this one as their `caller`. */
    uint32_t caller;
};

static bool is_left_to_callees(const struct small_costs *all, uint32_t path) {
    return path == PATH_ROOT ||
           (all[path].caller == path && 3 * all[path].in_main_callees >= 2 * all[path].inclusive);
}

index_array roll_up(const struct findings_context *context, const double *costs, uint32_t count) {
    const struct paths *paths = context->trace->index->paths;
    struct small_costs *all = memory_new(count, sizeof *all);
    for (uint32_t path = count; path-- > 0;) {
        all[path].gathered = is_worth_saying(context, costs[path]) ? 0 : costs[path];
        all[path].inclusive += all[path].gathered;
        if (path != PATH_ROOT)
            all[paths_get(paths, path)->parent].inclusive += all[path].inclusive;
    }
    for (uint32_t path = 1; path < count; path++) {
        struct small_costs *parent = &all[paths_get(paths, path)->parent];
        double cost = all[path].inclusive;
        if (is_worth_saying(context, cost) && 4 * cost >= parent->inclusive)
            parent->in_main_callees += cost;
    }
    for (uint32_t path = 1; path < count; path++) {
        uint32_t parent = paths_get(paths, path)->parent;
        bool is_named =
            is_left_to_callees(all, parent) && is_worth_saying(context, all[path].inclusive);
        all[path].caller = is_named ? path : all[parent].caller;
        if (!is_named)
            all[all[path].caller].gathered += all[path].gathered;
    }
    /* Code outside any call keeps a finding of its own. */
    if (is_worth_saying(context, costs[PATH_ROOT]))
        all[PATH_ROOT].gathered = 0;
    index_array counts_for = {0};
    for (uint32_t path = 0; path < count; path++) {
        uint32_t caller = all[path].caller;
        bool stays = is_worth_saying(context, costs[path]) || is_flush_path(context, path) ||
                     !is_worth_saying(context, all[caller].gathered);
        array_push(&counts_for, stays ? path : caller);
    }
    free(all);
    return counts_for;
}
