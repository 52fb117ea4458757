#include "load/cache/keeper.h"

#include "load/cache/cache.h"

struct keeper {
    struct index_contents contents;
    uint64_t cache_limit;
    pthread_t thread;
    bool has_thread;
    cancel_token cancel;
    bool failed;
    struct error error;
};

static void *keep(void *argument) {
    struct keeper *keeper = argument;
    const struct index_contents *contents = &keeper->contents;
    struct error *error = &keeper->error;
    char *path = index_path_in_cache(contents->index->archive, contents->clock_mode, error);
    bool is_kept = path &&
                   cache_make_room(path, index_file_size(contents), keeper->cache_limit, error) &&
                   index_file_write(contents, path, &keeper->cancel, error);
    keeper->failed = !is_kept && !cancelled(&keeper->cancel);
    free(path);
    return NULL;
}

struct keeper *keeper_start(struct index_contents contents, uint64_t cache_limit) {
    struct keeper *keeper = memory_new(1, sizeof *keeper);
    keeper->contents = contents;
    keeper->cache_limit = cache_limit;
    keeper->has_thread = pthread_create(&keeper->thread, NULL, keep, keeper) == 0;
    if (!keeper->has_thread)
        keep(keeper);
    return keeper;
}

bool keeper_finish(struct keeper *keeper, bool cancels, struct error *error) {
    atomic_store(&keeper->cancel, cancels);
    if (keeper->has_thread)
        pthread_join(keeper->thread, NULL);
    bool success =
        !keeper->failed || fail(error, "the index is not kept: %s", keeper->error.message);
    free(keeper);
    return success;
}
