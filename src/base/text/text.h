/* Text from a trace, made safe to show. Such text is any bytes, and is taken as UTF-8. */
#ifndef TVIEW_BASE_TEXT_TEXT_H
#define TVIEW_BASE_TEXT_TEXT_H

#include "base/common.h"

#include <stdio.h>

enum { TEXT_REPLACEMENT = 0xfffd, TEXT_MAX_BYTES = 4 };

/* Call once, before any thread starts. Returns whether the user's locale can show UTF-8. */
bool text_start(void);

bool text_starts_with(const char *text, const char *start);
bool text_ends_with(const char *text, const char *ending);

/* Takes the next character from the non-empty `*text`. An invalid byte gives TEXT_REPLACEMENT. */
uint32_t text_take(const char **text);
/* The same, but control characters and those that reorder text give TEXT_REPLACEMENT too. */
uint32_t text_take_printable(const char **text);
/* Writes a character's bytes and a NUL, and returns `out`. */
char *text_encode(uint32_t character, char out[TEXT_MAX_BYTES + 1]);

/* Widths are terminal cells: 0 for a combining character, 2 for a wide one. */
int character_width(uint32_t character);
int text_width(const char *text);

/* Takes as many whole words as fit a width, up to the end of a line, and at least one character.
 * The caller frees them. */
char *text_take_line(const char **text, int width);
/* The same, for text with names in it, where a newline is a control character like any other. */
char *text_take_words(const char **text, int width);

/* Prints the printable form. */
void text_print(FILE *out, const char *text);

/* Prints the plain characters at the start in one go, up to any of `stops`, and returns the rest.
 * Reports print millions of names. */
const char *text_print_plain(FILE *out, const char *text, const char *stops);

/* Prints a JSON string. All but printable ASCII is escaped, so it is also safe on a terminal. */
void text_print_json(FILE *out, const char *text);

#endif
