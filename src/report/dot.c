#include "report/dot.h"

#include "base/text/text.h"

/* Graphviz expands escapes such as \N in a label, and entities such as &lt;. */
static void print_line(FILE *out, const char *text) {
    char bytes[TEXT_MAX_BYTES + 1];
    while (*text) {
        uint32_t character = text_take_printable(&text);
        if (character == '"' || character == '\\')
            fputc('\\', out);
        fputs(character == '&' ? "&amp;" : text_encode(character, bytes), out);
    }
}

void dot_print_lines(FILE *out, const char *const *lines, size_t count) {
    const char *separator = "";
    fputc('"', out);
    for (size_t i = 0; i < count; i++) {
        if (!lines[i] || !*lines[i])
            continue;
        fputs(separator, out);
        print_line(out, lines[i]);
        separator = "\\n";
    }
    fputc('"', out);
}
