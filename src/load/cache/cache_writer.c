#include "load/cache/cache_writer.h"

#include "load/cache/cache.h"

struct cache_writer {
    struct index_contents contents;
    uint64_t cache_limit;
    pthread_t thread;
    bool has_thread;
    cancel_token cancel;
    bool failed;
    struct error error;
};

static void *keep(void *argument) {
    struct cache_writer *cache_writer = argument;
    const struct index_contents *contents = &cache_writer->contents;
    struct error *error = &cache_writer->error;
    char *path = index_path_in_cache(contents->index->archive, error);
    bool is_kept =
        path &&
        cache_make_room(path, index_file_size(contents), cache_writer->cache_limit, error) &&
        index_file_write(contents, path, &cache_writer->cancel, error);
    cache_writer->failed = !is_kept && !cancelled(&cache_writer->cancel);
    free(path);
    return NULL;
}

struct cache_writer *cache_writer_start(struct index_contents contents, uint64_t cache_limit) {
    struct cache_writer *cache_writer = memory_new(1, sizeof *cache_writer);
    cache_writer->contents = contents;
    cache_writer->cache_limit = cache_limit;
    cache_writer->has_thread = pthread_create(&cache_writer->thread, NULL, keep, cache_writer) == 0;
    if (!cache_writer->has_thread)
        keep(cache_writer);
    return cache_writer;
}

bool cache_writer_finish(struct cache_writer *cache_writer, bool cancels, struct error *error) {
    atomic_store(&cache_writer->cancel, cancels);
    if (cache_writer->has_thread)
        pthread_join(cache_writer->thread, NULL);
    bool success = !cache_writer->failed ||
                   fail(error, "the index is not kept: %s", cache_writer->error.message);
    free(cache_writer);
    return success;
}
