#include "tests/fuzz/bundle.h"

#include <fnmatch.h>
#include <string.h>

static bool is_harmless(const char *name) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/";
    return *name && *name != '/' && !strstr(name, "..") && !name[strspn(name, allowed)];
}

bundle bundle_parse(const uint8_t *bytes, size_t size) {
    bundle files = {0};
    for (const uint8_t *end = bytes + size, *line_end;
         bytes < end && (line_end = memchr(bytes, '\n', (size_t)(end - bytes)));) {
        char *name = string_format("%.*s", (int)(line_end - bytes), (const char *)bytes);
        size_t length = strcspn(name, " ");
        size_t count = strtoul(name + length, NULL, 10);
        name[length] = '\0';
        bytes = line_end + 1;
        if (!is_harmless(name) || count > (size_t)(end - bytes)) {
            free(name);
            break;
        }
        array_push(&files,
                   (struct bundled_file){name, {memory_copy(bytes, count, 1), count, count}});
        bytes += count;
    }
    return files;
}

buffer bundle_pack(const bundle *files) {
    buffer packed = {0};
    array_each(file, files) {
        buffer_format(&packed, "%s %zu\n", file->name, file->bytes.count);
        if (file->bytes.count > 0)
            buffer_add_bytes(&packed, (const char *)file->bytes.items, file->bytes.count);
    }
    return packed;
}

void bundle_free(bundle *files) {
    while (files->count > 0)
        bundle_remove(files, array_last(files));
    array_free(files);
}

static struct bundled_file *find(const bundle *files, const char *name) {
    array_each(file, files)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

byte_array bundle_bytes(const bundle *files, const char *name) {
    const struct bundled_file *file = find(files, name);
    return file ? file->bytes : (byte_array){0};
}

byte_array *bundle_need(bundle *files, const char *name) {
    if (!find(files, name))
        array_push(files, (struct bundled_file){.name = string_copy(name)});
    return &find(files, name)->bytes;
}

struct bundled_file *bundle_pick(bundle *files, const char *glob, struct rng *rng) {
    struct bundled_file *picked = NULL;
    uint64_t matches = 0;
    array_each(file, files)
        if (fnmatch(glob, file->name, FNM_PATHNAME) == 0 && rng_one_in(rng, ++matches))
            picked = file;
    return picked;
}

void bundle_remove(bundle *files, struct bundled_file *file) {
    free(file->name);
    array_free(&file->bytes);
    *file = *array_last(files);
    files->count--;
}

void bytes_replace(byte_array *bytes, size_t start, size_t count, byte_array more) {
    size_t rest = bytes->count - start - count;
    size_t total = start + more.count + rest;
    uint8_t *fresh = memory_new(total, 1);
    if (start > 0)
        memcpy(fresh, bytes->items, start);
    if (more.count > 0)
        memcpy(fresh + start, more.items, more.count);
    if (rest > 0)
        memcpy(fresh + start + more.count, bytes->items + start + count, rest);
    free(bytes->items);
    *bytes = (byte_array){fresh, total, total};
}
