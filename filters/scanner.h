/* Splits an expression into tokens, and points errors at their place. The parser says which token
 * it expects, since `!`, `(` and `*` can be part of a name. Each token's trailing blanks are
 * skipped. */
#ifndef TVIEW_FILTERS_SCANNER_H
#define TVIEW_FILTERS_SCANNER_H

#include "filters/filter.h"

struct scanner {
    const char *text; /* Shorter than FILTER_TEXT_SIZE. */
    const char *next;
    struct error *error;
};

struct token {
    char text[FILTER_TEXT_SIZE];
};

/* Moves on by `length` bytes. */
void scanner_skip(struct scanner *scanner, size_t length);

/* Both consume the symbol or keyword if it is next. A keyword is a whole word, in any case. */
bool scanner_take_symbol(struct scanner *scanner, const char *symbol);
bool scanner_take_keyword(struct scanner *scanner, const char *keyword);

/* Whether `and` or `or` is next. */
bool scanner_at_joining_word(const struct scanner *scanner);

/* Takes a run of letters, digits and underscores, which may be empty. */
struct token scanner_take_word(struct scanner *scanner);
/* Takes a name or a glob, bare or in quotes. */
bool scanner_take_name(struct scanner *scanner, struct token *name);

/* The column of a place, in characters from 1. */
size_t scanner_column(const struct scanner *scanner, const char *place);

/* Fails in the form that check_expression_syntax describes. */
bool scanner_fail(const struct scanner *scanner, const char *place, const char *format, ...)
    PRINTF_LIKE(3);

#endif
