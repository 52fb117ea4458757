#include "analysis/profile/path_figures.h"

#include "base/keyed.h"
#include "index/gpu/streams.h"
#include "index/query/totals.h"
#include "index/threads/fork_context.h"

#include <stdlib.h>
#include <string.h>

static const char separator[] = " > ";
enum { SEPARATOR_LENGTH = sizeof separator - 1 };

struct gathering {
    void (*add_totals)(struct query *query, uint32_t lane, struct range window,
                       struct path_totals *totals);
    lane_figures_handler *handle;
    void *context;
    pthread_mutex_t lock;
};

static int compare_callees_first(const void *a, const void *b) {
    return COMPARE(((const struct path_figures *)b)->path, ((const struct path_figures *)a)->path);
}

/* Uses up the path totals. Returns how many figures there are. */
static size_t add_up_callees(const struct paths *paths, struct path_totals *totals,
                             struct path_figures **result) {
    for (size_t i = 0; i < totals->totals.count; i++)
        path_totals_at(totals, paths_get(paths, totals->totals.items[i].path)->parent);
    size_t count = totals->totals.count;
    struct path_figures *figures = *result = memory_new(count, sizeof *figures);
    for (size_t i = 0; i < count; i++) {
        const struct total *total = &totals->totals.items[i];
        figures[i] = (struct path_figures){total->path, total->calls, 0, total->time};
    }
    qsort(figures, count, sizeof *figures, compare_callees_first);

    size_t kept = 0;
    for (size_t i = 0; i < count && figures[i].path != PATH_ROOT; i++) {
        struct path_figures path = figures[i];
        struct total *own = path_totals_at(totals, path.path);
        path.inclusive = own->time;
        if (path.inclusive == 0 && own->calls == 0)
            continue;
        struct total *caller = path_totals_at(totals, paths_get(paths, path.path)->parent);
        caller->time += path.inclusive;
        caller->calls++; /* Only so that it is kept. */
        figures[kept++] = path;
    }
    return kept;
}

/* Adds up a GPU stream's figures. Each kernel has a path of its own, and its whole length as
 * inclusive time. Where several run, the one that began last has the exclusive time. */
static size_t add_up_kernels(const struct index *index, const struct path_totals *totals,
                             struct path_figures **result) {
    KEYED(struct path_figures) all = {0};
    array_each(total, &totals->totals) {
        uint64_t calls = total->calls;
        ticks exclusive = total->time;
        for (uint32_t rest = total->path; rest != PATH_ROOT && (calls > 0 || total->time > 0);
             calls = 0) {
            if (region_is_copy(paths_get(index->paths, rest)->region)) {
                rest = paths_get(index->paths, rest)->parent;
                continue;
            }
            uint32_t own = stream_split_path(index, rest, &rest);
            for (; own != PATH_ROOT; own = paths_get(index->paths, own)->parent) {
                struct path_figures *figures =
                    keyed_at(&all, own, (struct path_figures){.path = own});
                figures->calls += calls;
                figures->inclusive += total->time;
                figures->exclusive += exclusive;
                calls = exclusive = 0;
            }
        }
    }
    map_free(&all.places);
    *result = all.items;
    return all.count;
}

static void gather_lane(const struct report_request *request, uint32_t lane, struct query *query,
                        void *context) {
    struct gathering *gathering = context;
    path_totals_clear(&query->totals);
    gathering->add_totals(query, lane, request->selection->window, &query->totals);
    bool is_stream = query->index->definitions->lanes.items[lane].kind == LANE_GPU;
    struct path_figures *figures = NULL;
    size_t count = is_stream ? add_up_kernels(query->index, &query->totals, &figures)
                             : add_up_callees(query->index->paths, &query->totals, &figures);
    pthread_mutex_lock(&gathering->lock);
    gathering->handle(gathering->context, lane, figures, count);
    pthread_mutex_unlock(&gathering->lock);
    free(figures);
}

void for_each_lane_figures(const struct report_request *request, lane_figures_handler *handle,
                           void *context) {
    request_each_lane(
        request, request->trace->index, gather_lane,
        &(struct gathering){totals_in_window, handle, context, PTHREAD_MUTEX_INITIALIZER});
}

void for_each_lane_continued(const struct report_request *request, lane_figures_handler *handle,
                             void *context) {
    const struct trace *trace = request->trace;
    fork_contexts_prepare(trace->index, &request->selection->ranks, trace->threads,
                          request->cancel);
    request_each_lane(
        request, trace->index, gather_lane,
        &(struct gathering){fork_context_totals, handle, context, PTHREAD_MUTEX_INITIALIZER});
}

void path_text(const struct trace *trace, uint32_t path, buffer *text) {
    const struct paths *paths = trace->index->paths;
    size_t size = 0;
    for (uint32_t id = path; id != PATH_ROOT; id = paths_get(paths, id)->parent)
        if (!region_is_copy(paths_get(paths, id)->region))
            size += strlen(region_of_path(trace, id)->name) + SEPARATOR_LENGTH;
    array_reserve(text, size + 1);
    text->count = size - SMALLER(size, SEPARATOR_LENGTH);
    for (uint32_t id = path; id != PATH_ROOT; id = paths_get(paths, id)->parent) {
        if (region_is_copy(paths_get(paths, id)->region))
            continue;
        const char *name = region_of_path(trace, id)->name;
        size -= strlen(name) + SEPARATOR_LENGTH;
        memcpy(stpcpy(text->items + size, name), separator, SEPARATOR_LENGTH);
    }
    text->items[text->count] = '\0';
}
