/* Where a job's result goes, and whether it may go there. */
#ifndef TVIEW_CLI_DESTINATION_H
#define TVIEW_CLI_DESTINATION_H

#include "cli/options.h"

/* The format that a path's ending names; else, and for NULL, text. */
enum table_format destination_table_format(const char *path);
/* Fails if the ending of -o names another format than the one that is asked for. */
bool destination_check_ending(const struct options *options, struct error *error);

/* The path of -o, or else NAME.png, NAME.svg, NAME.json or "-". The caller frees it. */
char *destination_path(const struct options *options, const char *name);

/* Fails if the path cannot be written, or is a default name that holds a file of the user's. */
bool destination_check(const struct options *options, const char *path, struct error *error);
/* Fails if the path belongs to a trace, or to the logs of the recording `run`. */
bool destination_spares(const char *path, const struct archive *archive, const char *run,
                        struct error *error);

#endif
