#include "app/seal.h"

#include "base/checksum.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { BLOCK = 1 << 16, PNG_LENGTH_SIZE = 4 };

/* The seal stands before the bytes with which each file of a format ends. */
static const struct form {
    const char *before_sum;
    const char *after_sum;
    const char *tail;
    size_t tail_size;
} forms[EXPORT_FORMATS] = {
    [EXPORT_PNG] = {"tview ", "", "\0\0\0\0IEND\xae\x42\x60\x82", 12},
    [EXPORT_SVG] = {"<metadata id=\"tview-", "\"/>\n", "</svg>\n", 7},
    [EXPORT_PERFETTO] = {",\"otherData\":{\"tview\":\"", "\"}", "}\n", 2},
};

static void add_png_chunk(buffer *ending, const char *text) {
    static const char head[] = "tEXtSoftware";
    uint32_t length = htobe32((uint32_t)(sizeof "Software" + strlen(text)));
    buffer_add_bytes(ending, (const char *)&length, sizeof length);
    buffer_add_bytes(ending, head, sizeof head);
    buffer_add(ending, text);
    uint32_t crc = htobe32((uint32_t)crc32_z(0, (const Bytef *)ending->items + PNG_LENGTH_SIZE,
                                             ending->count - PNG_LENGTH_SIZE));
    buffer_add_bytes(ending, (const char *)&crc, sizeof crc);
}

/* Builds the seal and the format's tail. Their size does not depend on the sum. */
static buffer ending_of(enum export_format format, uint64_t sum) {
    const struct form *form = &forms[format];
    char *text = string_format("%s%016" PRIx64 "%s", form->before_sum, sum, form->after_sum);
    buffer ending = {0};
    if (format == EXPORT_PNG)
        add_png_chunk(&ending, text);
    else
        buffer_add(&ending, text);
    buffer_add_bytes(&ending, form->tail, form->tail_size);
    free(text);
    return ending;
}

struct sealing {
    enum export_format format;
    FILE *out;
    uint64_t sum;
    size_t held;
    uint8_t bytes[2 * BLOCK]; /* A block is passed on once the tail cannot lie in it. */
};

static bool pass_on(struct sealing *sealing, size_t size) {
    sealing->sum = checksum_add(sealing->sum, sealing->bytes, size);
    bool is_written = fwrite(sealing->bytes, 1, size, sealing->out) == size;
    sealing->held -= size;
    memmove(sealing->bytes, sealing->bytes + size, sealing->held);
    return is_written;
}

static ssize_t take_bytes(void *cookie, const char *bytes, size_t size) {
    struct sealing *sealing = cookie;
    size_t full = BLOCK + forms[sealing->format].tail_size;
    for (size_t done = 0; done < size;) {
        size_t piece = SMALLER(size - done, full - sealing->held);
        memcpy(sealing->bytes + sealing->held, bytes + done, piece);
        sealing->held += piece;
        done += piece;
        if (sealing->held == full && !pass_on(sealing, BLOCK))
            return 0;
    }
    return (ssize_t)size;
}

/* An export that failed before its tail gets no seal. */
static int finish(void *cookie) {
    struct sealing *sealing = cookie;
    const struct form *form = &forms[sealing->format];
    size_t body = sealing->held - SMALLER(sealing->held, form->tail_size);
    if (sealing->held >= form->tail_size &&
        memcmp(sealing->bytes + body, form->tail, form->tail_size) == 0 && pass_on(sealing, body)) {
        buffer ending = ending_of(sealing->format, sealing->sum);
        fwrite(ending.items, 1, ending.count, sealing->out);
        array_free(&ending);
    }
    free(sealing);
    return 0;
}

FILE *seal_begin(enum export_format format, FILE *out) {
    if (!forms[format].tail)
        return out;
    struct sealing *sealing = memory_new(1, sizeof *sealing);
    sealing->format = format;
    sealing->out = out;
    FILE *stream =
        fopencookie(sealing, "w", (cookie_io_functions_t){.write = take_bytes, .close = finish});
    if (!stream)
        memory_exhausted();
    return stream;
}

void seal_end(FILE *stream, const FILE *out) {
    if (stream != out)
        fclose(stream);
}

static bool is_sealed(enum export_format format, FILE *file, size_t size) {
    buffer ending = ending_of(format, 0);
    size_t left = size - SMALLER(size, ending.count);
    array_free(&ending);
    uint8_t *block = memory_resize(NULL, BLOCK, 1);
    uint64_t sum = 0;
    for (size_t count = BLOCK; count == BLOCK; left -= count) {
        count = fread(block, 1, SMALLER(left, BLOCK), file);
        sum = checksum_add(sum, block, count);
    }
    ending = ending_of(format, sum);
    bool fits = fread(block, 1, BLOCK, file) == ending.count &&
                memcmp(block, ending.items, ending.count) == 0;
    array_free(&ending);
    free(block);
    return fits;
}

bool seal_allows_replacing(enum export_format format, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    bool may_be_sealed = forms[format].tail && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    FILE *file = may_be_sealed ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool is_ours = is_sealed(format, file, (size_t)status.st_size);
    fclose(file);
    return is_ours;
}
