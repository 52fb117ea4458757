#include "base/text/shell.h"

#include "base/text/text.h"

#include <string.h>

void add_shell_word(buffer *text, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/%@";
    if (*word && !word[strspn(word, plain)]) {
        buffer_add(text, word);
        return;
    }
    buffer_add(text, "'");
    while (*word) {
        const char *start = word;
        if (text_take_printable(&word) != TEXT_REPLACEMENT) {
            buffer_add_bytes(text, *start == '\'' ? "'\\''" : start,
                             *start == '\'' ? 4 : (size_t)(word - start));
            continue;
        }
        /* Bytes that must not reach a terminal are written as escapes. */
        for (; start < word; start++)
            buffer_format(text, "'$'\\%03o''", (unsigned char)*start);
    }
    buffer_add(text, "'");
}

void add_shell_option(buffer *text, const char *name, const char *value) {
    buffer_format(text, " --%s ", name);
    add_shell_word(text, value);
}
