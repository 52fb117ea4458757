/* The command line, read and checked as far as that is possible without the trace. */
#ifndef TVIEW_CLI_OPTIONS_H
#define TVIEW_CLI_OPTIONS_H

#include "analysis/report.h"
#include "app/app.h"
#include "cli/option_table.h"

/* The options' text is borrowed from the arguments. */
struct options {
    enum use_bit use;
    ARRAY(const char *) traces;
    const char *output; /* NULL for the default. */
    enum export_format export_format;
    struct export_size size;
    const struct report *report;
    enum table_format table_format;
    bool draws_study; /* --view scaling, which is no view of one trace. */
    bool weak;

    struct trace_options loading;
    bool beside;
    bool strict;
    bool has_time_limit;
    double slower_percent; /* The limit of --fail-if-slower. */
    view_option_list view_options;
};

/* Fills zeroed options from the words after the program's name, up to a NULL. A failure is wrong
 * usage. Free both arrays whatever the result. */
bool options_parse(struct options *options, char **words, struct error *error);

/* The last value that was given for one of the viewer's commands, or NULL. */
const char *options_value(const struct options *options, const char *command);

/* Whether the job shows the view, as opposed to computing from the selection. */
static inline bool options_draw(const struct options *options) {
    return options->use & (FOR_VIEWER | FOR_PICTURE);
}

#endif
