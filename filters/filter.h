/* Region and message filters: their text, and the predicate that is made from it. */
#ifndef TVIEW_FILTERS_FILTER_H
#define TVIEW_FILTERS_FILTER_H

#include "base/buffer.h"
#include "base/error.h"
#include "index/filter/predicate.h"
#include "model/definitions.h"

enum { FILTER_GLOBS_SIZE = 4096, FILTER_TEXT_SIZE = 1024 };

/* The filters as typed. An empty text is off. A call is kept if it passes all that are on. */
struct filter_text {
    char only[FILTER_GLOBS_SIZE]; /* In `only` and `hide`, a newline ends each glob. */
    char hide[FILTER_GLOBS_SIZE];
    char where[FILTER_TEXT_SIZE];
    char messages[FILTER_TEXT_SIZE];
    char file[FILTER_TEXT_SIZE]; /* The path of a Score-P filter file. */
};

enum expression_subject { ABOUT_CALLS, ABOUT_MESSAGES };

/* Checks an expression without a trace. An error has three lines: the cause with its column, then,
 * each after two spaces, the expression and a caret under the place. */
bool check_expression_syntax(enum expression_subject subject, const char *text,
                             struct error *error);

/* A Score-P filter file. It is read once, so it may be a pipe. NULL on failure. */
struct filter_file;
struct filter_file *filter_file_read(const char *path, struct error *error);
void filter_file_free(struct filter_file *file);

/* A glob that matches this name and no other. The caller frees it. */
char *glob_for_name(const char *name);

struct filter;

/* Compiles the filters, and borrows only the definitions. `file` is what text->file names, or NULL.
 * A glob, name or file that matches nothing adds a line to `warnings`. NULL on failure. */
struct filter *filter_new(const struct definitions *definitions, const struct filter_text *text,
                          const struct filter_file *file, buffer *warnings, struct error *error);
void filter_free(struct filter *filter);

/* The predicate is valid as long as the filter. */
const struct filter_predicate *predicate_of_filters(const struct filter *filter);

#endif
