#include "base/text/text_file.h"

#include "base/buffer.h"
#include "base/text/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";
static const char no_break_space[] = "\xc2\xa0";

/* Stops soon after `most` bytes. Returns 0 or an errno value. */
static int read_bytes(const char *path, size_t most, buffer *bytes) {
    FILE *file = fopen(path, "re");
    if (!file)
        return errno;
    char block[BUFSIZ];
    while (bytes->count <= most && !feof(file) && !ferror(file))
        buffer_add_bytes(bytes, block, fread(block, 1, sizeof block, file));
    int fault = ferror(file) ? errno : 0;
    fclose(file);
    return fault;
}

/* Text pasted from a web page often has no-break spaces. */
static char *plain_copy(const char *text) {
    if (text_starts_with(text, byte_order_mark))
        text += strlen(byte_order_mark);
    char *copy = memory_new(strlen(text) + 1, 1);
    for (char *out = copy; *text; out++) {
        if (text_starts_with(text, no_break_space)) {
            *out = ' ';
            text += strlen(no_break_space);
        } else {
            *out = *text++;
        }
    }
    return copy;
}

char *text_file_read(const char *path, unsigned most_mebibytes, struct error *error) {
    size_t most = (size_t)most_mebibytes << 20;
    buffer bytes = {0};
    char *text = NULL;
    int fault = read_bytes(path, most, &bytes);
    if (fault == EISDIR)
        fail(error, "%s: a folder, not a file", path);
    else if (fault)
        fail(error, "%s: %s", path, strerror(fault));
    else if (bytes.count > most)
        fail(error, "%s: not a file of at most %u MiB", path, most_mebibytes);
    else if (strlen(buffer_text(&bytes)) != bytes.count)
        fail(error, "%s: not UTF-8 text; save it as that, not as UTF-16", path);
    else
        text = plain_copy(buffer_text(&bytes));
    array_free(&bytes);
    return text;
}

char *text_file_take_line(char **text) {
    char *line = *text;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *text = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    *end = '\0';
    return line;
}
