#include "otf2/anchor.h"

#include "base/buffer.h"
#include "otf2/bytes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char suffix[] = ".otf2";
enum { SUFFIX_LENGTH = sizeof suffix - 1, LISTED_ANCHORS = 20 };
enum { HEADER_SIZE = 46, SMALLEST_CHUNK = 256 << 10, LARGEST_CHUNK = 16 << 20 };
enum { SUBSTRATE_POSIX = 1, SUBSTRATE_SION = 2, COMPRESSION_NONE = 1 };

struct findings {
    ARRAY(char *) anchors;
    size_t lane_files;
};

static bool ends_with(const char *text, const char *end) {
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool search_folder(const char *folder, int levels_below, struct findings *findings) {
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (name[0] == '.')
            continue;
        if (ends_with(name, ".evt") || ends_with(name, ".def")) {
            findings->lane_files++;
            continue;
        }
        char *path = string_format("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
        if (ends_with(name, suffix) && !is_folder(path))
            array_push(&findings->anchors, string_copy(path));
        else if (levels_below > 0)
            search_folder(path, levels_below - 1, findings);
        free(path);
    }
    closedir(listing);
    return true;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_anchors(const char *folder, struct findings *findings, struct error *error) {
    array_sort(&findings->anchors, compare_paths);
    buffer list = {0};
    for (size_t i = 0; i < SMALLER(findings->anchors.count, LISTED_ANCHORS); i++)
        buffer_format(&list, "\n  %s", findings->anchors.items[i]);
    fail(error, "%s holds %zu traces; name one of them:%s%s", folder, findings->anchors.count,
         buffer_text(&list), findings->anchors.count > LISTED_ANCHORS ? "\n  ..." : "");
    array_free(&list);
}

static char *find_in_folder(const char *folder, struct error *error) {
    struct findings findings = {0};
    char *found = NULL;
    if (!search_folder(folder, 1, &findings))
        fail(error, "%s: %s", folder, strerror(errno));
    else if (findings.anchors.count == 1)
        found = string_copy(findings.anchors.items[0]);
    else if (findings.anchors.count > 1)
        list_anchors(folder, &findings, error);
    else if (findings.lane_files > 0)
        fail(error,
             "%s: the anchor file (*.otf2) is missing, though .def or .evt files are there. "
             "Tracers write it last: the job may have been killed, or the anchor is one folder up",
             folder);
    else
        fail(error, "%s: no OTF2 anchor file (*.otf2) in this folder or just below it", folder);
    array_each(anchor, &findings.anchors)
        free(*anchor);
    array_free(&findings.anchors);
    return found;
}

/* Reads up to `size` bytes from the start or the end of a file. Returns their count, or -1. */
static ssize_t read_part(const char *path, bool from_end, uint8_t *out, size_t size,
                         struct error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = -1;
    if (file >= 0) {
        off_t start = from_end ? lseek(file, 0, SEEK_END) - (off_t)size : 0;
        count = pread(file, out, size, LARGER(start, 0));
    }
    if (count < 0)
        fail(error, "%s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return count;
}

bool check_file_is_whole(const char *path, struct error *error) {
    uint8_t tail[4]; /* A line end may follow the closing bytes. */
    ssize_t count = read_part(path, true, tail, sizeof tail, error);
    if (count < 0)
        return false;
    if (!memmem(tail, (size_t)count, "\x02\x01", 2))
        return fail(error, "%s: the file is cut off", path);
    return true;
}

static bool is_chunk_size(size_t size) {
    return size >= SMALLEST_CHUNK && size <= LARGEST_CHUNK;
}

static bool read_header(struct anchor *anchor, struct error *error) {
    const char *path = anchor->path;
    uint8_t header[HEADER_SIZE];
    ssize_t count = read_part(path, false, header, sizeof header, error);
    if (count < 0)
        return false;
    if (count == 0)
        return fail(error, "%s: the file is empty", path);
    if (count < 7 || memcmp(header + 2, "OTF2", 5) != 0)
        return fail(error, "%s: not an OTF2 anchor file; name the trace's .otf2 file or its folder",
                    path);
    if (count < HEADER_SIZE)
        return fail(error, "%s: the file is cut off", path);
    if (!ends_with(path, suffix))
        return fail(error,
                    "%s: an anchor's name must be that of its .def file, with .otf2 at the end",
                    path);

    struct bytes bytes = {.next = header + 12,
                          .end = header + count,
                          .loadable_end = header + count,
                          .big_endian = header[1] == 0x23};
    anchor->event_chunk_size = bytes_fixed(&bytes, 8);
    anchor->definition_chunk_size = bytes_fixed(&bytes, 8);
    uint8_t substrate = bytes_u8(&bytes);
    if (!is_chunk_size(anchor->event_chunk_size) || !is_chunk_size(anchor->definition_chunk_size))
        return fail(error, "%s: the anchor is corrupt: impossible chunk size", path);
    if (substrate == SUBSTRATE_SION)
        return fail(error, "%s: SION archives are not supported", path);
    if (substrate != SUBSTRATE_POSIX)
        return fail(error, "%s: the archive was written without event files", path);
    if (bytes_u8(&bytes) != COMPRESSION_NONE)
        return fail(error, "%s: zlib-compressed archives are not supported", path);
    return true;
}

bool anchor_open(struct anchor *anchor, const char *path, struct error *error) {
    *anchor =
        (struct anchor){.path = is_folder(path) ? find_in_folder(path, error) : string_copy(path)};
    if (!anchor->path || !read_header(anchor, error))
        return false;
    anchor->stem = string_format("%.*s", (int)(strlen(anchor->path) - SUFFIX_LENGTH), anchor->path);
    return true;
}

void anchor_close(struct anchor *anchor) {
    free(anchor->path);
    free(anchor->stem);
}

char *anchor_trace_name(const struct anchor *anchor) {
    static const char *const defaults[] = {"traces", "trace", "eztrace_log", "APEX", "casita", ""};
    const char *name = basename(anchor->stem);
    bool is_default = false;
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        is_default |= strcmp(name, defaults[i]) == 0;
    if (!is_default)
        return string_copy(name);

    char *folder = string_format("%.*s.", (int)(name - anchor->stem), anchor->stem);
    char *absolute = realpath(folder, NULL);
    char *result = string_copy(absolute && *basename(absolute) ? basename(absolute) : "trace");
    free(absolute);
    free(folder);
    return result;
}
