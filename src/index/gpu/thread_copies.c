#include "index/gpu/thread_copies.h"

#include "index/mpi/links.h"

typedef ARRAY(struct range) range_list;

struct thread_copies {
    range_list spans;
    struct overlay overlay;
};

static void free_copies(void *entry) {
    struct thread_copies *copies = entry;
    overlay_free(&copies->overlay);
    array_free(&copies->spans);
}

static int compare_begins(const void *a, const void *b) {
    return COMPARE(((const struct range *)a)->begin, ((const struct range *)b)->begin);
}

static range_list list_copies(const struct index *index, uint32_t stream) {
    const struct definitions *definitions = index->definitions;
    range_list copies = {0};
    for (uint32_t lane = definitions->ranks.items[rank_of(definitions, stream)].first_lane;
         definitions->lanes.items[lane].kind == LANE_THREAD; lane++) {
        if (!(tree_kinds(index_tree(index, lane)) & TRANSFER_KINDS))
            continue; /* Asking would link the streams' own copies too. */
        struct message_reader reader = {.list = index_links(index, lane, LINKS_COPY)};
        for (struct message copy; message_read(&reader, &copy);)
            if (copy.receiver == stream)
                array_push(&copies, (struct range){copy.sent, copy.received});
    }
    array_sort(&copies, compare_begins);
    return copies;
}

struct sweep {
    struct classifier classifier;
    struct range rest; /* What is left of the current copy. */
    bool is_idle;      /* The stream, since the rest began. */
    range_list *spans;
};

static void pass_time(struct sweep *sweep, ticks time) {
    time = CLAMP(time, sweep->rest.begin, sweep->rest.end);
    if (sweep->is_idle && time > sweep->rest.begin)
        array_push(sweep->spans, (struct range){sweep->rest.begin, time});
    sweep->rest.begin = time;
}

static bool pass_step(void *context, const struct decoded_leaf *decoded, size_t step) {
    struct sweep *sweep = context;
    pass_time(sweep, decoded->steps[step].time);
    sweep->is_idle = class_of_path(&sweep->classifier, decoded->steps[step].path) >= GROUP_COUNT;
    return sweep->rest.begin == sweep->rest.end;
}

static void find_copies(struct query *query, uint32_t stream, void *entry) {
    const struct index *index = query->index;
    struct thread_copies *found = entry;
    struct sweep sweep = {.classifier = group_classifier(index, stream), .spans = &found->spans};
    range_list copies = list_copies(index, stream);
    array_each(copy, &copies) {
        if (copy->end <= LARGER(copy->begin, sweep.rest.end))
            continue;
        sweep.rest = (struct range){LARGER(copy->begin, sweep.rest.end), copy->end};
        sweep.is_idle = true;
        position before = query_step_before(query, stream, sweep.rest.begin);
        query_search(query, stream, before == NO_POSITION ? 0 : before, FORWARD,
                     &(struct search){.accept = pass_step, .context = &sweep});
        pass_time(&sweep, copy->end);
    }
    array_free(&copies);
    found->overlay =
        overlay_over(found->spans.items, found->spans.count, sizeof *found->spans.items);
}

const struct overlay *thread_copies_of(struct index *index, uint32_t lane) {
    static const struct overlay none;
    static const struct side_table table = {.id = SIDE_THREAD_COPIES,
                                            .by_lane = true,
                                            .needs_stream = true,
                                            .entry_size = sizeof(struct thread_copies),
                                            .build = find_copies,
                                            .free = free_copies};
    const struct thread_copies *copies =
        atomic_load(&index->complete) ? side_table_entry(index, &table, lane, NULL) : NULL;
    return copies ? &copies->overlay : &none;
}

void sum_thread_copies(struct query *query, uint32_t lane, struct range window) {
    ticks time = overlay_time_in(thread_copies_of(query->index, lane), window);
    uint32_t path =
        time > 0 ? paths_child(query->index->paths, PATH_ROOT, THREAD_COPY_REGION) : NONE;
    if (path != NONE)
        path_totals_at(&query->totals, path)->time += time;
}
