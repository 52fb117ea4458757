/* Small text files that people write, in whatever way their editor saves them. */
#ifndef TVIEW_BASE_TEXT_TEXT_FILE_H
#define TVIEW_BASE_TEXT_TEXT_FILE_H

#include "base/error.h"

/* Reads a file or a pipe to its end. The text has no byte order mark, and plain spaces for no-break
 * ones. The caller frees it. On failure it is NULL, and the message begins with the path. */
char *text_file_read(const char *path, unsigned most_mebibytes, struct error *error);

/* Cuts the next line off `*text`, at LF, CRLF or CR. NULL when none is left. */
char *text_file_take_line(char **text);

#endif
