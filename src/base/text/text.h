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
/* Whether the word is in a list that has one blank between its words. */
bool text_is_listed(const char *word, const char *list);
/* Copies `length` bytes without the white space at either end. The caller frees the copy. */
char *text_trimmed(const char *text, size_t length);

/* Takes the next character from the non-empty `*text`. An invalid byte gives TEXT_REPLACEMENT. */
uint32_t text_take(const char **text);
/* Like text_take, but control and bidirectional characters give TEXT_REPLACEMENT too. */
uint32_t text_take_printable(const char **text);
/* Writes a character's bytes and a NUL, and returns `out`. */
char *text_encode(uint32_t character, char out[TEXT_MAX_BYTES + 1]);

/* Widths are terminal cells: 0 for a combining character, 2 for a wide one. */
int character_width(uint32_t character);
int text_width(const char *text);
/* Returns the end of the longest start of the text that fits the width. */
const char *text_fit(const char *text, int width);

/* Takes as many whole words as fit a width, up to the end of a line, and at least one character.
 * The caller frees them. */
char *text_take_line(const char **text, int width);
/* Like text_take_line, for text with names in it, where a newline ends no line. */
char *text_take_words(const char **text, int width);

/* Prints text with TEXT_REPLACEMENT for each character that is not printable. */
void text_print(FILE *out, const char *text);

/* Prints the leading printable ASCII, up to any of `stops`, and returns the rest. It writes in one
 * call, since reports print millions of names. */
const char *text_print_plain(FILE *out, const char *text, const char *stops);

/* Prints a JSON string. All but printable ASCII is escaped, so it is also safe on a terminal. */
void text_print_json(FILE *out, const char *text);

#endif
