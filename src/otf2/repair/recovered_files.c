#include "otf2/repair/recovered_files.h"

#include "base/files/unfinished.h"
#include "base/memory.h"
#include "otf2/events/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

static const uint8_t end_of_file[] = {MARK_END_OF_FILE, 1};

/* A target that is missing needs no link. */
static bool add_link(int folder, const char *name, const char *target) {
    char *absolute = realpath(target, NULL);
    bool success = !absolute || symlinkat(absolute, folder, name) == 0;
    free(absolute);
    return success;
}

static bool finish_file(int file, bool success) {
    success = success && write(file, end_of_file, sizeof end_of_file) == sizeof end_of_file;
    return file >= 0 && close(file) == 0 && success;
}

static int create_file(int folder, const char *name) {
    return openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool add_new_anchor(int folder, const struct anchor *anchor) {
    enum { SIZE = 69, EVENT_CHUNK_AT = 12, DEFINITION_CHUNK_AT = 20, SUBSTRATE_AT = 28 };
    /* Layout 3 of format 2, as by libotf2 3.0.0. All counts are 0, and all texts empty. */
    uint8_t bytes[SIZE] = {MARK_CHUNK_HEADER, 0x42, 'O', 'T', 'F', '2', 0, 3, 2, 3};
    uint64_t event_chunk = htole64(anchor->event_chunk_size);
    uint64_t definition_chunk = htole64(anchor->definition_chunk_size);
    memcpy(bytes + EVENT_CHUNK_AT, &event_chunk, sizeof event_chunk);
    memcpy(bytes + DEFINITION_CHUNK_AT, &definition_chunk, sizeof definition_chunk);
    bytes[SUBSTRATE_AT] = OTF2_SUBSTRATE_POSIX;
    bytes[SUBSTRATE_AT + 1] = OTF2_COMPRESSION_NONE;
    int file = create_file(folder, "trace.otf2");
    return finish_file(file, file >= 0 && write(file, bytes, SIZE) == SIZE);
}

static bool add_anchor(int folder, const struct anchor *anchor) {
    const buffer *copy = &anchor->for_library;
    if (anchor->loss)
        return add_new_anchor(folder, anchor);
    if (copy->count == 0)
        return add_link(folder, "trace.otf2", anchor->path);
    int file = create_file(folder, "trace.otf2");
    return finish_file(file,
                       file >= 0 && write(file, copy->items, copy->count) == (ssize_t)copy->count);
}

static bool add_start_of_definitions(int folder, const char *path, size_t size) {
    int source = open(path, O_RDONLY | O_CLOEXEC);
    int file = source < 0 ? -1 : create_file(folder, "trace.def");
    for (ssize_t sent; file >= 0 && size > 0 && (sent = sendfile(file, source, NULL, size)) > 0;)
        size -= (size_t)sent;
    if (source >= 0)
        close(source);
    return finish_file(file, file >= 0 && size == 0);
}

static bool fill_folder(const char *path, const struct anchor *anchor, size_t definition_bytes) {
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    bool success =
        add_anchor(folder, anchor) &&
        (definition_bytes == ALL_DEFINITIONS
             ? add_link(folder, "trace.def", anchor->definitions)
             : add_start_of_definitions(folder, anchor->definitions, definition_bytes)) &&
        add_link(folder, "trace.marker", anchor->markers);
    close(folder);
    return success;
}

/* The full quota that damaged the trace may be that of TMPDIR too. */
static char *make_folder(const struct anchor *anchor, size_t definition_bytes,
                         struct error *error) {
    const char *const places[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!places[i] || !*places[i])
            continue;
        char *folder = unfinished_folder_in(places[i], 0700, error);
        if (folder && fill_folder(folder, anchor, definition_bytes))
            return folder;
        fail(error, "%s: reading this trace needs a temporary folder (%s); set TMPDIR",
             anchor->path, strerror(errno));
        if (folder)
            unfinished_remove(folder);
        free(folder);
    }
    return NULL;
}

bool recovered_files_open(struct recovered_files *recovered, const struct anchor *anchor,
                          size_t definition_bytes, struct error *error) {
    *recovered = (struct recovered_files){0};
    if (anchor->loss || anchor->is_renamed || anchor->for_library.count > 0 ||
        definition_bytes != ALL_DEFINITIONS) {
        recovered->folder = make_folder(anchor, definition_bytes, error);
        if (!recovered->folder)
            return false;
    }
    char *path = recovered->folder ? string_format("%s/trace.otf2", recovered->folder)
                                   : string_copy(anchor->path);
    recovered->reader = library_open(path);
    free(path);
    if (recovered->reader)
        return true;
    recovered_files_close(recovered);
    return fail(error, "%s: the anchor is corrupt (%s); without it, the trace may open",
                anchor->path, library_complaint());
}

void recovered_files_close(struct recovered_files *recovered) {
    if (recovered->reader)
        OTF2_Reader_Close(recovered->reader);
    if (recovered->folder)
        unfinished_remove(recovered->folder);
    free(recovered->folder);
}
