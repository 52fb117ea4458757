#include "base/text/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

bool text_start(void) {
    setlocale(LC_CTYPE, "");
    bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    if (!unicode)
        setlocale(LC_CTYPE, "C.UTF-8"); /* Files that we write are UTF-8 in any locale. */
    return unicode;
}

static bool is_plain_ascii(uint32_t character) {
    return character >= ' ' && character <= '~';
}

const char *text_print_plain(FILE *out, const char *text, const char *stops) {
    size_t length = 0;
    for (size_t most = strcspn(text, stops);
         length < most && is_plain_ascii((unsigned char)text[length]);)
        length++;
    fwrite(text, 1, length, out);
    return text + length;
}

uint32_t text_take(const char **text) {
    if (is_plain_ascii((unsigned char)**text))
        return (uint32_t) * (*text)++;
    wchar_t character = 0;
    size_t size = mbrtowc(&character, *text, TEXT_MAX_BYTES, &(mbstate_t){0});
    bool valid = size >= 1 && size <= TEXT_MAX_BYTES && character <= 0x10ffff;
    *text += valid ? size : 1;
    return valid ? (uint32_t)character : TEXT_REPLACEMENT;
}

static bool reorders_text(uint32_t character) {
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

uint32_t text_take_printable(const char **text) {
    uint32_t character = text_take(text);
    return wcwidth((wchar_t)character) < 0 || reorders_text(character) ? TEXT_REPLACEMENT
                                                                       : character;
}

char *text_encode(uint32_t character, char out[TEXT_MAX_BYTES + 1]) {
    char bytes[MB_LEN_MAX];
    size_t size = wcrtomb(bytes, (wchar_t)character, &(mbstate_t){0});
    if (size > TEXT_MAX_BYTES) {
        bytes[0] = '?';
        size = 1;
    }
    memcpy(out, bytes, size);
    out[size] = '\0';
    return out;
}

int character_width(uint32_t character) {
    int width = is_plain_ascii(character) ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int text_width(const char *text) {
    int width = 0;
    while (*text)
        width += character_width(text_take_printable(&text));
    return width;
}

const char *text_fit(const char *text, int width) {
    for (const char *next = text; *next; text = next)
        if ((width -= character_width(text_take_printable(&next))) < 0)
            break;
    return text;
}

static char *take_until(const char **text, int width, char stop) {
    const char *start = *text;
    const char *end = start;
    const char *last_space = NULL;
    while (*end && *end != stop) {
        const char *next = end;
        last_space = *end == ' ' && end > start ? end : last_space;
        width -= character_width(text_take_printable(&next));
        if (width < 0 && end > start) {
            end = last_space ? last_space : end;
            break;
        }
        end = next;
    }
    *text = end + (*end == ' ' || (*end && *end == stop));
    return string_part(start, (size_t)(end - start));
}

char *text_take_line(const char **text, int width) {
    return take_until(text, width, '\n');
}

char *text_take_words(const char **text, int width) {
    return take_until(text, width, '\0');
}

void text_print(FILE *out, const char *text) {
    char bytes[TEXT_MAX_BYTES + 1];
    while (*text)
        fputs(text_encode(text_take_printable(&text), bytes), out);
}

void text_print_json(FILE *out, const char *text) {
    fputc('"', out);
    while (*(text = text_print_plain(out, text, "\"\\"))) {
        uint32_t character = text_take(&text);
        if (character == '"' || character == '\\')
            fprintf(out, "\\%c", (char)character);

        else if (character <= 0xffff)
            fprintf(out, "\\u%04x", character);
        else
            fprintf(out, "\\u%04x\\u%04x", 0xd800 + ((character - 0x10000) >> 10),
                    0xdc00 + (character & 0x3ff));
    }
    fputc('"', out);
}

bool text_starts_with(const char *text, const char *start) {
    return !*start || (*text == *start && strncmp(text, start, strlen(start)) == 0);
}

bool text_ends_with(const char *text, const char *ending) {
    size_t length = strlen(text);
    return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

bool text_is_listed(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length > 0 && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return !strchr(word, ' ');
    return false;
}

char *text_trimmed(const char *text, size_t length) {
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return string_part(text, length);
}
