/* The options of every subcommand, and the parser that reads them. The completions and the options
 * in --help come from here too. A row of the viewer's commands that has IS_OPTION counts as a row.
 */
#ifndef TVIEW_CLI_OPTION_TABLE_H
#define TVIEW_CLI_OPTION_TABLE_H

#include "app/commands/commands.h"
#include "base/array.h"

/* What a command line can be used for. */
enum use_bit {
    FOR_VIEWER = 1,
    FOR_PICTURE = 2,
    FOR_PERFETTO = 4,
    FOR_REPORT = 8,
    FOR_CUT = 16,
    FOR_INDEX = 32,
    FOR_RECORD = 64,
    FOR_FLAGS = 128,
    FOR_HELP = 256,
    FOR_VERSION = 512,
    FOR_NO_SUBCOMMAND = FOR_VIEWER | FOR_PICTURE | FOR_PERFETTO,
    FOR_TRACES = FOR_NO_SUBCOMMAND | FOR_REPORT | FOR_CUT | FOR_INDEX,
};

struct use {
    unsigned bit;
    const char *noun;       /* Completes "--NAME is for". */
    const char *hint;       /* Follows such a message; or empty. */
    const char *subcommand; /* This and the summary are NULL without a subcommand. */
    const char *summary;
};

extern const struct use uses[];
extern const size_t use_count;

enum option_id {
    OPTION_EXPORT,
    OPTION_OUTPUT,
    OPTION_SIZE,
    OPTION_FORMAT,
    OPTION_THREADS,
    OPTION_CLOCKS,
    OPTION_FAIL_IF_SLOWER,
    OPTION_NO_CACHE,
    OPTION_BESIDE,
    OPTION_STRICT,
    OPTION_WEAK,
    OPTION_FOLDER,
    OPTION_MAX_SIZE,
    OPTION_SAMPLE,
    OPTION_RECORD_FILTER,
    OPTION_DATAFLOW_STACK,
    OPTION_FUNCTIONS,
    OPTION_DATAFLOW,
    OPTION_LIBS,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_IDS
};

struct option_row {
    const char *name;
    const char *value; /* As --help shows it; empty if it takes none. */
    const char *summary;
    unsigned uses;
    char letter;                /* The letter of its short form, or 0. */
    const char *const *choices; /* The values that it takes, if they are few. */
    size_t choice_count;
    const struct command *command; /* NULL in option_table. */
};

extern const struct option_row option_table[OPTION_IDS];

typedef ARRAY(struct option_row) option_rows;

/* The commands' options and the table's that suit any of these uses. The caller frees them. */
option_rows options_for(unsigned wanted);

struct view_option {
    const struct command *command;
    const char *value;
};

typedef ARRAY(struct view_option) view_option_list;

/* The parsed command line. Its text is borrowed from the words. */
struct arguments {
    const char *values[OPTION_IDS]; /* The last that was given; empty for a flag; else NULL. */
    view_option_list view_options;
    ARRAY(const char *) operands;
    char **program; /* For record, whose options end where the program's words begin. */
};

/* Reads words, up to a NULL, into zeroed arguments. `wanted` is FOR_TRACES, FOR_RECORD or
 * FOR_FLAGS. A failure is wrong usage. Free the arguments whatever the result. */
bool arguments_read(struct arguments *arguments, char **words, unsigned wanted,
                    struct error *error);
void arguments_free(struct arguments *arguments);

/* Fails if an option was given that does not suit this one use. */
bool arguments_suit(const struct arguments *arguments, unsigned use, struct error *error);

/* The value's place among the option's choices. `*chosen` stays as it is if none was given. */
bool arguments_choose(const struct arguments *arguments, enum option_id id, size_t *chosen,
                      struct error *error);

#endif
