/* Merges I/O files and layers by name, and links each handle to its file, layer and parent. */
#include "otf2/definitions/interpret.h"

#include <string.h>

static const char undefined_name[] = "(undefined)";

struct merger {
    struct archive *archive;
    struct map file_by_hash;
    struct map layer_by_hash;
};

static uint64_t hash_name(const char *name) {
    return hash_bytes(name, strlen(name), 0);
}

static uint32_t file_named(struct merger *merger, const char *name) {
    struct definitions *definitions = &merger->archive->definitions;
    if (!*name)
        return IO_UNDEFINED;
    if (map_add(&merger->file_by_hash, hash_name(name), definitions->io_files.count))
        array_push(&definitions->io_files, string_copy(name));
    return map_index(&merger->file_by_hash, hash_name(name));
}

static uint32_t layer_named(struct merger *merger, const char *name) {
    struct definitions *definitions = &merger->archive->definitions;
    if (!*name)
        return IO_UNDEFINED;
    if (map_add(&merger->layer_by_hash, hash_name(name), definitions->io_layers.count))
        array_push(&definitions->io_layers, string_copy(name));
    return map_index(&merger->layer_by_hash, hash_name(name));
}

/* The parent is still the producer's id. */
static void add_handle(struct merger *merger, const struct raw_io_handle *raw) {
    struct archive *archive = merger->archive;
    if (!map_add(&archive->io_handle_by_id, raw->id, archive->definitions.io_handles.count))
        return;
    uint32_t file = map_index(&archive->io_file_by_id, raw->file);
    if (file == NONE || file == IO_UNDEFINED)
        file = file_named(merger, catalog_string(&archive->catalog, raw->name));
    uint32_t layer = map_index(&archive->io_layer_by_id, raw->paradigm);
    array_push(&archive->definitions.io_handles,
               (struct io_handle){file, layer == NONE ? IO_UNDEFINED : layer,
                                  raw->parent == raw->id ? NONE : raw->parent});
}

void interpret_io(struct archive *archive) {
    const struct catalog *catalog = &archive->catalog;
    struct definitions *definitions = &archive->definitions;
    struct merger merger = {.archive = archive};
    file_named(&merger, undefined_name);
    layer_named(&merger, undefined_name);
    array_push(&definitions->io_handles, (struct io_handle){IO_UNDEFINED, IO_UNDEFINED, NONE});
    array_each(file, &catalog->io_files)
        map_add(&archive->io_file_by_id, file->id,
                file_named(&merger, catalog_string(catalog, file->name)));
    array_each(paradigm, &catalog->io_paradigms)
        map_add(&archive->io_layer_by_id, paradigm->id,
                layer_named(&merger, catalog_string(catalog, paradigm->name)));
    array_each(handle, &catalog->io_handles)
        add_handle(&merger, handle);
    array_each(handle, &definitions->io_handles)
        if (handle->parent != NONE)
            handle->parent = map_index(&archive->io_handle_by_id, handle->parent);
    map_free(&merger.file_by_hash);
    map_free(&merger.layer_by_hash);
}
