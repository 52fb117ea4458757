/* `tview report NAME --help`. The columns, splits and options come from the report itself, and the
 * words for them from report_words.c. */
#ifndef TVIEW_CLI_REPORT_HELP_H
#define TVIEW_CLI_REPORT_HELP_H

#include "analysis/report.h"
#include "cli/option_table.h"

void print_report_help(const struct report *report, FILE *out);
/* Prints an option with its value, and from `column` on its summary. */
void print_option_help(enum option_id id, int column, FILE *out);

/* The selections that change a report's rows, apart from --ranks, which all follow. */
enum { FOLLOWS_TIME = 1, FOLLOWS_CALL_FILTERS = 2, FOLLOWS_MESSAGE_FILTER = 4 };

struct report_words {
    const char *report;
    unsigned follows;
    const char *page;   /* The manual's page in docs. */
    const char *row;    /* Completes "One row for each". */
    const char *region; /* What --region does; NULL if the report does not take it. */
};

/* Each returns NULL if the words are missing. */
const struct report_words *words_of_report(const struct report *report);
const char *column_meaning(const struct report *report, const struct table_column *column);

extern const char *const group_by_meanings[GROUPINGS];

#endif
