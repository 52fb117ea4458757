#include "analysis/profile/path_figures.h"

#include "analysis/profile/stream_figures.h"
#include "index/query/totals.h"
#include "index/threads/fork_context.h"

#include <stdlib.h>
#include <string.h>

static const char separator[] = " > ";
enum { SEPARATOR_LENGTH = sizeof separator - 1 };

struct gathering {
    const struct report_request *request;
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

static void gather_lane(void *context, size_t job, struct query *query) {
    struct gathering *gathering = context;
    uint32_t lane = (uint32_t)job;
    if (!request_holds_lane(gathering->request, lane))
        return;
    path_totals_clear(&query->totals);
    gathering->add_totals(query, lane, gathering->request->selection->window, &query->totals);
    bool is_stream = query->index->definitions->lanes.items[lane].kind == LANE_GPU;
    struct path_figures *figures = NULL;
    size_t count = is_stream ? stream_figures(query, &figures)
                             : add_up_callees(query->index->paths, &query->totals, &figures);
    pthread_mutex_lock(&gathering->lock);
    gathering->handle(gathering->context, lane, figures, count);
    pthread_mutex_unlock(&gathering->lock);
    free(figures);
}

static void gather(struct gathering gathering) {
    const struct trace *trace = gathering.request->trace;
    pthread_mutex_init(&gathering.lock, NULL);
    queries_run(trace->index, trace->threads, trace->definitions->lanes.count, gather_lane,
                &gathering, gathering.request->cancel);
    pthread_mutex_destroy(&gathering.lock);
}

void for_each_lane_figures(const struct report_request *request, lane_figures_handler *handle,
                           void *context) {
    gather((struct gathering){
        .request = request, .add_totals = totals_in_window, .handle = handle, .context = context});
}

void for_each_lane_continued(const struct report_request *request, lane_figures_handler *handle,
                             void *context) {
    const struct trace *trace = request->trace;
    fork_contexts_prepare(trace->index, &request->selection->ranks, trace->threads,
                          request->cancel);
    gather((struct gathering){.request = request,
                              .add_totals = fork_context_totals,
                              .handle = handle,
                              .context = context});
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
