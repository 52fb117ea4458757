#include "otf2/archive/anchor.h"

#include "otf2/archive/file_search.h"
#include "otf2/archive/foreign.h"
#include "otf2/events/bytes.h"
#include "otf2/producers/producer.h"
#include "otf2/repair/chunk_sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAGIC_END = 7, HEADER_SIZE = 46, COUNT_SIZE = 4, TRACE_ID_SIZE = 8 };
enum { LARGEST_ANCHOR = SMALLEST_CHUNK }; /* libotf2 keeps it in one chunk. */
enum { SUBSTRATE_POSIX = 1, SUBSTRATE_SION = 2, COMPRESSION_NONE = 1 };

enum verdict { ANCHOR_SOUND, ANCHOR_LOST, ANCHOR_REFUSED };

/* Reads the start of the anchor file. Returns the number of bytes, or -1. */
static ssize_t read_start(const char *path, uint8_t *out, size_t size, struct error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = file < 0 ? -1 : pread(file, out, size, 0);
    if (count < 0)
        fail(error, "%s: %s", path,
             errno == ESPIPE ? "this is a pipe; a trace is a folder of files" : strerror(errno));
    if (file >= 0)
        close(file);
    return count;
}

static void skip_strings(struct bytes *bytes, uint64_t count) {
    for (; count > 0 && !bytes_failed(bytes); count--)
        bytes_skip(bytes, strnlen((const char *)bytes->next, bytes_left(bytes)) + 1);
}

static bool is_property_name_of_3_0(const char *name) {
    return !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:")];
}

/* OTF2 3.2 allows more characters in a property's name, and libotf2 3.0 rejects the whole anchor
 * for one of them. tview reads no such property, so the library gets a copy without them. `bytes`
 * is at the count of properties, which must all be whole. */
static void leave_out_newer_properties(struct anchor *anchor, const uint8_t *start,
                                       struct bytes bytes) {
    buffer copy = {0};
    size_t count_at = (size_t)(bytes.next - start);
    uint32_t count = (uint32_t)bytes_fixed(&bytes, COUNT_SIZE);
    buffer_add_bytes(&copy, (const char *)start, count_at + COUNT_SIZE);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = (const char *)bytes.next;
        skip_strings(&bytes, 2);
        if (is_property_name_of_3_0(name)) {
            buffer_add_bytes(&copy, name, (size_t)((const char *)bytes.next - name));
            kept++;
        }
    }
    buffer_add_bytes(&copy, (const char *)bytes.next, bytes_left(&bytes));
    uint32_t stored = bytes.big_endian ? htobe32(kept) : htole32(kept);
    memcpy(copy.items + count_at, &stored, sizeof stored);
    if (kept < count)
        anchor->for_library = copy;
    else
        array_free(&copy);
}

/* libotf2 reads on past the anchor's end, and spends minutes on a corrupt count of properties. */
static bool read_trailer(struct anchor *anchor, const uint8_t *start, struct bytes bytes) {
    uint8_t layout = start[MAGIC_END];
    skip_strings(&bytes, 3); /* Machine, creator and description. */
    struct bytes properties = bytes;
    if (layout >= 2) {
        skip_strings(&bytes, 2 * bytes_fixed(&bytes, COUNT_SIZE));
        bytes_skip(&bytes, TRACE_ID_SIZE);
    }
    if (layout >= 3)
        bytes_skip(&bytes, 2 * COUNT_SIZE); /* Snapshots and thumbnails. */
    bytes_u8(&bytes);                       /* The mark of the file's end. */
    if (layout >= 2 && !bytes_failed(&bytes))
        leave_out_newer_properties(anchor, start, properties);
    return !bytes_failed(&bytes);
}

static bool is_chunk_size(size_t size) {
    return size >= SMALLEST_CHUNK && size <= LARGEST_CHUNK;
}

static enum verdict judge(enum verdict verdict, const char *path, const char *cause,
                          struct error *error) {
    fail(error, "%s: %s", path, cause);
    return verdict;
}

static enum verdict judge_foreign_file(const char *path, const uint8_t *start, size_t size,
                                       struct error *error) {
    const char *advice = foreign_by_name(path);
    advice = advice ? advice : foreign_by_content(start, size);
    if (advice)
        return judge(ANCHOR_REFUSED, path, advice, error);
    return judge(ANCHOR_LOST, path,
                 size == 0 ? "the file is empty"
                           : "not an OTF2 anchor file; name the trace's .otf2 file or its folder",
                 error);
}

/* `header` has room for LARGEST_ANCHOR bytes. */
static enum verdict read_header(struct anchor *anchor, uint8_t *header, struct error *error) {
    const char *path = anchor->path;
    ssize_t count = read_start(path, header, LARGEST_ANCHOR, error);
    if (count < 0)
        return ANCHOR_LOST;
    if (count < MAGIC_END || memcmp(header + 2, "OTF2", 5) != 0)
        return judge_foreign_file(path, header, (size_t)count, error);
    if (count < HEADER_SIZE)
        return judge(ANCHOR_LOST, path, "the file is cut off", error);

    struct bytes bytes = {.next = header + 12,
                          .end = header + count,
                          .loadable_end = header,
                          .big_endian = header[1] == 0x23};
    anchor->event_chunk_size = bytes_fixed(&bytes, 8);
    anchor->definition_chunk_size = bytes_fixed(&bytes, 8);
    uint8_t substrate = bytes_u8(&bytes);
    if (!is_chunk_size(anchor->event_chunk_size) || !is_chunk_size(anchor->definition_chunk_size))
        return judge(ANCHOR_LOST, path, "the anchor is corrupt: impossible chunk size", error);
    if (substrate == SUBSTRATE_SION)
        return judge(ANCHOR_REFUSED, path, sion_advice, error);
    if (substrate != SUBSTRATE_POSIX)
        return judge(ANCHOR_REFUSED, path, "the archive was written without event files", error);
    if (bytes_u8(&bytes) != COMPRESSION_NONE)
        return judge(ANCHOR_REFUSED, path, "zlib-compressed archives are not supported", error);
    bytes.next = header + HEADER_SIZE;
    if (!read_trailer(anchor, header, bytes))
        return judge(ANCHOR_LOST, path, "the anchor is cut off or corrupt", error);
    return ANCHOR_SOUND;
}

bool anchor_open(struct anchor *anchor, const char *path, struct error *error) {
    *anchor = (struct anchor){0};
    if (!find_trace_files(anchor, path, error))
        return false;
    if (!anchor->loss) {
        uint8_t *header = memory_resize(NULL, LARGEST_ANCHOR, 1);
        enum verdict verdict = read_header(anchor, header, error);
        free(header);
        if (verdict != ANCHOR_LOST)
            return verdict == ANCHOR_SOUND;
        /* A damaged anchor is tied to the events only by its name, so that must agree. */
        if (anchor->is_renamed || !holds_event_files(anchor->stem))
            return false;
        /* The advice after a semicolon is for a user who named the wrong file. */
        size_t length = strlen(anchor->path);
        length += strcspn(error->message + length, ";");
        anchor->loss = string_part(error->message, length);
    }
    find_chunk_sizes(anchor);
    return true;
}

void anchor_close(struct anchor *anchor) {
    free(anchor->path);
    free(anchor->stem);
    free(anchor->definitions);
    free(anchor->markers);
    free(anchor->loss);
    array_free(&anchor->for_library);
}

char *anchor_trace_name(const struct anchor *anchor) {
    const char *name = basename(anchor->stem);
    if (*name && strcmp(name, "trace") != 0 && term_of(name) != TERM_DEFAULT_ARCHIVE)
        return string_copy(name);

    char *folder = string_format("%.*s.", (int)(name - anchor->stem), anchor->stem);
    char *absolute = realpath(folder, NULL);
    char *result = string_copy(absolute && *basename(absolute) ? basename(absolute) : "trace");
    free(absolute);
    free(folder);
    return result;
}
