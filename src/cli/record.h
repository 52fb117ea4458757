/* The subcommands `record` and `flags`, which open no trace. */
#ifndef TVIEW_CLI_RECORD_H
#define TVIEW_CLI_RECORD_H

#include "base/buffer.h"
#include "base/error.h"

/* Both take the words after their name, and return the exit status. */
int run_record(char **words);
int run_flags(char **words);

/* If `path` is a recording that `tview record` did not finish, converts it. Returns what to open,
 * which the caller frees; or NULL. */
char *finish_recording(const char *path, struct error *error);

struct record_options {
    const char *folder; /* NULL if none was named. */
    uint64_t max_size;  /* 0 for none. */
    const char *filter_file;
    uint32_t sample_rate; /* 0 for none. */
    bool counts_stack;
    char **command;
};

/* Takes the words after `record`. A failure is wrong usage. `command` stays NULL if help is asked
 * for. */
bool record_options_parse(struct record_options *options, char **words, struct error *error);

/* A file that was built or installed with this program; NULL if it is not there. The caller frees
 * it. */
char *find_own_file(const char *name);

/* These two change the environment of the command and of all its ranks. */
void set_own_variable(const char *name, const char *value);
void search_libraries_first(const char *folder);

/* Sets this process's environment. Adds lines to `notes`. */
bool prepare_environment(const struct record_options *options, buffer *notes, struct error *error);

#endif
