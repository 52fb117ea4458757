/* The one table that feeds the keys, the prompt, the config file, the options, the help and the man
 * page. A new command is a row in commands.c and a function. */
#ifndef TVIEW_APP_COMMANDS_COMMANDS_H
#define TVIEW_APP_COMMANDS_COMMANDS_H

#include "base/error.h"
#include "index/tree/tree.h"

struct app;

enum argument_kind {
    TAKES_NOTHING,
    TAKES_SWITCH, /* on or off; without one, the opposite of now. */
    TAKES_CHOICE, /* One of the words in `usage`, which has | between them. */
    TAKES_TIME,
    TAKES_WINDOW,
    TAKES_RANKS,
    TAKES_LANES,
    TAKES_EXPANSION, /* Lanes, or auto. */
    TAKES_NUMBERS,
    TAKES_PATTERN,
    TAKES_TITLE,
    TAKES_VIEW,
    TAKES_COLUMN,
    TAKES_COUNTER,
    TAKES_CALL_TEST,
    TAKES_MESSAGE_TEST,
    TAKES_TEXT,
};

enum {
    IS_OPTION = 1,      /* Also --NAME on the command line, and allowed in the config file. */
    IS_SETTING = 2,     /* Allowed in the config file. */
    NEEDS_EVENTS = 4,   /* As an option or setting, it waits until the trace is loaded. */
    SELECTS = 8,        /* An option of reports, and of the exports that write a trace. */
    SHAPES_ROWS = 16,   /* An option of reports. */
    FOR_BOTH_RUNS = 32, /* It sets state that two runs do not share, so it runs for each. */
    NEEDS_TWO_RUNS = 64,
    GOES_BACK = 128 /* Its function, which also serves the opposite command, gets BACKWARD. */
};

/* What a command is run with. command_read fills it in, so a function gets only valid arguments. */
struct command_args {
    const char *text;    /* As typed; empty if there are none. */
    size_t choice;       /* For TAKES_CHOICE: the word's place in `usage`. */
    uint32_t numbers[2]; /* For TAKES_NUMBERS: N, and M of N:M or else 0. */
    enum direction direction;
    struct error *error;
};

/* A command's function. To refuse, it returns fail(args->error, ...). */
typedef bool command_function(struct app *app, const struct command_args *args);

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for reading.
struct command {
    const char *name; /* NULL in a row that is only a heading, which `summary` gives. */
    const char *keys; /* Its default keys, separated by spaces. */
    enum argument_kind argument;
    const char *usage; /* In brackets if it can be left out. */
    const char *summary;
    command_function *run;
    unsigned flags;
};

extern const struct command commands[];
extern const size_t command_count;

/* Finds a command by its name, in any letter case. The error suggests the nearest. */
const struct command *command_find(const char *name, struct error *error);

struct command_line {
    const struct command *command;
    char *arguments; /* The caller frees them, also after a failure. */
};

/* Splits "NAME ARGUMENTS", "NAME = ARGUMENTS" or ":NAME ARGUMENTS", with any blanks. */
bool command_parse(const char *line, struct command_line *parsed, struct error *error);

/* Reads the arguments, and fails if they are wrong whatever the trace. `args` borrows the text. */
bool command_read(const struct command *command, const char *text, struct command_args *args,
                  struct error *error);

/* The words that the argument may be, apart from names and numbers, with | between them. */
const char *command_words(const struct command *command);

static inline bool command_needs_argument(const struct command *command) {
    return command->usage[0] != '\0' && command->usage[0] != '[';
}

#endif
