/* Reads source files. Their paths come from the trace, and so are not trusted. */
#include "app/panes/source.h"

#include "base/map.h"
#include "base/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 8, LARGEST_FILE = 8 << 20, WIDEST_LINE = 1000, TAB_WIDTH = 8 };

const char *source_fault(const char *path, bool *is_missing) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    *is_missing = !exists && errno != EACCES;
    if (*is_missing)
        return "is not here";
    if (exists && !S_ISREG(status.st_mode))
        return "is not a regular file";
    return exists && access(path, R_OK) == 0 ? NULL : "cannot be read";
}

/* Reads no more than the size that the file claims, which is 0 for those in /proc. */
static const char *read_text(FILE *stream, struct source_file *file) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return "is not a regular file";
    if (status.st_size > LARGEST_FILE)
        return "is too large to show";
    file->text = memory_new((size_t)status.st_size + 1, 1);
    size_t size = fread(file->text, 1, (size_t)status.st_size, stream);
    return ferror(stream) ? "cannot be read" : strlen(file->text) < size ? "is not text" : NULL;
}

static void find_lines(struct source_file *file) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *at = file->text;
    if (text_starts_with(at, byte_order_mark))
        at += strlen(byte_order_mark);
    while (*at) {
        array_push(&file->starts, (uint32_t)(at - file->text));
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
}

static uint64_t fingerprint_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    const uint64_t facts[] = {status.st_ino, (uint64_t)status.st_size,
                              (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return hash_bytes(facts, sizeof facts, 0);
}

static struct source_file read_source(const char *path) {
    struct source_file file = {.path = string_copy(path), .fingerprint = fingerprint_of(path)};
    /* Merely to open a device can have effects, and to open a FIFO waits for a writer. */
    file.fault = source_fault(path, &file.is_missing);
    if (file.fault)
        return file;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    FILE *stream = fdopen(descriptor, "r");
    file.fault = stream ? read_text(stream, &file) : "cannot be read";
    if (stream)
        fclose(stream);
    if (!file.fault)
        find_lines(&file);
    return file;
}

static void source_file_free(struct source_file *file) {
    free(file->path);
    free(file->text);
    array_free(&file->starts);
}

const struct source_file *source_cache_get(struct source_cache *cache, const char *path) {
    size_t place = 0;
    while (place < cache->files.count && strcmp(cache->files.items[place].path, path) != 0)
        place++;
    bool has_changed = place < cache->files.count && cache->edited &&
                       strcmp(cache->edited, path) == 0 &&
                       cache->files.items[place].fingerprint != fingerprint_of(path);
    if (has_changed || place == MOST_FILES) {
        place = has_changed ? place : 0;
        source_file_free(&cache->files.items[place]);
        cache->files.items[place] = read_source(path);
    } else if (place == cache->files.count) {
        array_push(&cache->files, read_source(path));
    }
    struct source_file *files = cache->files.items, found = files[place];
    memmove(files + place, files + place + 1, (cache->files.count - place - 1) * sizeof *files);
    *array_last(&cache->files) = found;
    return array_last(&cache->files);
}

void source_cache_free(struct source_cache *cache) {
    array_each(file, &cache->files)
        source_file_free(file);
    array_free(&cache->files);
    free(cache->edited);
    cache->edited = NULL;
}

void source_line(const struct source_file *file, uint32_t line, buffer *text) {
    const char *at = file->text + file->starts.items[line - 1];
    const char *end = at + strnlen(at, WIDEST_LINE);
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    end = newline ? newline : end;
    while (end > at && strchr(" \t\r\f", end[-1]))
        end--;
    char bytes[TEXT_MAX_BYTES + 1];
    for (int column = 0; at < end;) {
        if (*at == '\t') {
            int blanks = TAB_WIDTH - column % TAB_WIDTH;
            buffer_format(text, "%*s", blanks, "");
            column += blanks;
            at++;
        } else {
            uint32_t character = text_take_printable(&at);
            buffer_add(text, text_encode(character, bytes));
            column += character_width(character);
        }
    }
}
