#include "filters/scanner.h"

#include "base/text/text.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>

/* 0 if no blank is next. Pasted text often has no-break spaces. */
static size_t blank_length(const char *text) {
    if (strncmp(text, "\xc2\xa0", 2) == 0)
        return 2;
    return *text && strchr(" \t\r\n", *text);
}

static bool is_word_byte(unsigned char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_' || byte >= 0x80;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_word_byte((unsigned char)text[length]) && !blank_length(text + length))
        length++;
    return length;
}

static bool is_keyword(const char *text, size_t length, const char *keyword) {
    return length == strlen(keyword) && strncasecmp(text, keyword, length) == 0;
}

static bool is_joining_word(const char *text, size_t length) {
    return is_keyword(text, length, "and") || is_keyword(text, length, "or");
}

static struct token token_of(const char *text, size_t length) {
    struct token token = {{0}};
    memcpy(token.text, text, length);
    return token;
}

void scanner_skip(struct scanner *scanner, size_t length) {
    scanner->next += length;
    while (blank_length(scanner->next))
        scanner->next += blank_length(scanner->next);
}

bool scanner_take_symbol(struct scanner *scanner, const char *symbol) {
    if (strncmp(scanner->next, symbol, strlen(symbol)) != 0)
        return false;
    scanner_skip(scanner, strlen(symbol));
    return true;
}

bool scanner_take_keyword(struct scanner *scanner, const char *keyword) {
    if (!is_keyword(scanner->next, word_length(scanner->next), keyword))
        return false;
    scanner_skip(scanner, strlen(keyword));
    return true;
}

bool scanner_at_joining_word(const struct scanner *scanner) {
    return is_joining_word(scanner->next, word_length(scanner->next));
}

struct token scanner_take_word(struct scanner *scanner) {
    struct token word = token_of(scanner->next, word_length(scanner->next));
    scanner_skip(scanner, strlen(word.text));
    return word;
}

/* A backslash stays in the name, where it is the glob's escape. */
static size_t escaped_length(const char *text) {
    return text[0] == '\\' && text[1] ? 2 : 1;
}

static bool take_quoted_name(struct scanner *scanner, struct token *name) {
    const char *opening = scanner->next;
    const char *end = opening + 1;
    while (*end && *end != *opening)
        end += escaped_length(end);
    if (!*end)
        return scanner_fail(scanner, opening, "this quote is never closed");
    *name = token_of(opening + 1, (size_t)(end - opening) - 1);
    scanner_skip(scanner, (size_t)(end - opening) + 1);
    return true;
}

/* An unquoted name includes the parentheses that it opens itself, as in `f(int)`. */
static size_t bare_name_length(const char *text) {
    const char *end = text;
    for (size_t open = 0; *end && !blank_length(end); end += escaped_length(end)) {
        if (strncmp(end, "&&", 2) == 0 || strncmp(end, "||", 2) == 0 || (*end == ')' && open == 0))
            break;
        open += *end == '(';
        open -= *end == ')';
    }
    return (size_t)(end - text);
}

bool scanner_take_name(struct scanner *scanner, struct token *name) {
    const char *start = scanner->next;
    if (*start == '"' || *start == '\'')
        return take_quoted_name(scanner, name);
    size_t length = bare_name_length(start);
    if (length == 0 || strchr("=<>", *start) || is_joining_word(start, length))
        return scanner_fail(scanner, start, "a name or a glob is needed");
    *name = token_of(start, length);
    scanner_skip(scanner, length);
    return true;
}

size_t scanner_column(const struct scanner *scanner, const char *place) {
    size_t column = 1;
    for (const char *next = scanner->text; next < place; column++)
        text_take(&next);
    return column;
}

bool scanner_fail(const struct scanner *scanner, const char *place, const char *format, ...) {
    char cause[FILTER_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    buffer shown = {0};
    int indent = 0;
    for (const char *next = scanner->text; *next;) {
        bool is_before = next < place;
        bool is_blank = blank_length(next) > 0;
        uint32_t character = text_take_printable(&next);
        character = is_blank ? ' ' : character;
        char bytes[TEXT_MAX_BYTES + 1];
        buffer_add(&shown, text_encode(character, bytes));
        indent += is_before ? character_width(character) : 0;
    }
    fail(scanner->error, "column %zu: %s\n  %s\n  %*s^", scanner_column(scanner, place), cause,
         buffer_text(&shown), indent, "");
    array_free(&shown);
    return false;
}
