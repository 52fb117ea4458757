#include "analysis/profile/stream_figures.h"

#include "index/gpu/streams.h"

struct summing {
    const struct index *index;
    ARRAY(struct path_figures) figures;
    struct map by_path;
};

static struct path_figures *figures_of(struct summing *summing, uint32_t path) {
    if (map_add(&summing->by_path, path, summing->figures.count))
        array_push(&summing->figures, (struct path_figures){.path = path});
    return &summing->figures.items[map_index(&summing->by_path, path)];
}

static void add_total(struct summing *summing, const struct total *total) {
    const struct paths *paths = summing->index->paths;
    uint64_t calls = total->calls;
    ticks exclusive = total->time;
    for (uint32_t rest = total->path; rest != PATH_ROOT && (calls > 0 || total->time > 0);
         calls = 0) {
        if (region_is_copy(paths_get(paths, rest)->region)) {
            rest = paths_get(paths, rest)->parent;
            continue;
        }
        uint32_t own = stream_split_path(summing->index, rest, &rest);
        for (; own != PATH_ROOT; own = paths_get(paths, own)->parent) {
            struct path_figures *figures = figures_of(summing, own);
            figures->calls += calls;
            figures->inclusive += total->time;
            figures->exclusive += exclusive;
            calls = exclusive = 0;
        }
    }
}

size_t stream_figures(const struct query *query, struct path_figures **result) {
    struct summing summing = {.index = query->index};
    array_each(total, &query->totals.totals)
        add_total(&summing, total);
    map_free(&summing.by_path);
    *result = summing.figures.items;
    return summing.figures.count;
}
