#include "index/tree/index.h"

#include "base/files/mapping_guard.h"
#include "index/query/side_tables.h"
#include "index/tasks/tasks.h"

static uint32_t *paths_of_contexts(const struct definitions *definitions, struct paths *paths) {
    uint32_t *context_paths = memory_new(definitions->contexts.count, sizeof *context_paths);
    for (size_t i = 0; i < definitions->contexts.count; i++) {
        const struct context *context = &definitions->contexts.items[i];
        uint32_t parent = context->parent == NONE ? PATH_ROOT : context_paths[context->parent];
        bool has_room = parent != NONE && paths_get(paths, parent)->depth < PATH_MAX_DEPTH;
        context_paths[i] = has_room ? paths_child(paths, parent, context->region) : parent;
    }
    return context_paths;
}

struct index *index_new(const struct archive *archive) {
    struct index *index = memory_new(1, sizeof *index);
    index->archive = archive;
    index->definitions = archive_definitions(archive);
    index->paths = paths_new();
    index->context_paths = paths_of_contexts(index->definitions, index->paths);
    index->groups = classes_by_group(index->definitions);
    index->lanes = memory_new(index->definitions->lanes.count, sizeof *index->lanes);
    for (uint32_t lane = 0; lane < index->definitions->lanes.count; lane++)
        index->lanes[lane].messages.lane = lane;
    index->side_tables = side_tables_new(index);
    pthread_mutex_init(&index->lock, NULL);
    return index;
}

static void free_built_arrays(struct index *index) {
    for (size_t lane = 0; lane < index->definitions->lanes.count; lane++) {
        tree_free(&index->lanes[lane].tree);
        array_free(&index->lanes[lane].collectives);
        switches_free(index->lanes[lane].switches);
    }
    for (size_t rank = 0; index->tasks && rank < index->definitions->ranks.count; rank++) {
        array_free(&index->tasks[rank].tasks);
        array_free(&index->tasks[rank].dependences);
    }
}

static void unmap_file(struct index *index) {
    for (size_t lane = 0; lane < index->definitions->lanes.count; lane++) {
        free(index->lanes[lane].stored_links);
        free(index->lanes[lane].switches);
    }
    mapping_guard_free(index->file_guard);
}

void index_free(struct index *index) {
    queries_free(index->spare_queries);
    for (size_t lane = 0; lane < index->definitions->lanes.count; lane++)
        message_list_free(&index->lanes[lane].messages);
    if (index->file.items)
        unmap_file(index);
    else
        free_built_arrays(index);
    free(index->tasks);
    side_tables_free(index->side_tables);
    anomalies_free(&index->anomalies);
    classes_free(&index->groups);
    paths_free(index->paths);
    pthread_mutex_destroy(&index->lock);
    free(index->context_paths);
    free(index->lanes);
    free(index);
}

bool index_is_stale(const struct index *index) {
    return atomic_load(&index->stale) ||
           (index->unfiltered && atomic_load(&index->unfiltered->stale)) ||
           archive_has_shrunk(index->archive);
}

bool index_is_lasting(const struct index *index, struct error *error) {
    array_each(anomaly, &index->anomalies)
        if (anomaly->kind == ANOMALY_UNREADABLE_FILE)
            return fail(error, "%s", anomaly->detail);
    return !index_is_stale(index) ||
           fail(error, "%s: an event file changed while it was being read",
                archive_path(index->archive));
}

const struct tree *index_tree(const struct index *index, uint32_t lane) {
    static const struct tree empty;
    return index_lane(index, lane) ? &index->lanes[lane].tree : &empty;
}

const struct message_list *index_messages(const struct index *index, uint32_t lane) {
    static const struct message_list empty;
    return atomic_load(&index->complete) ? &index->lanes[lane].messages : &empty;
}
