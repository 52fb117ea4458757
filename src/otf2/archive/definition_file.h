/* Checks a file of global definitions or markers before libotf2 sees it, since libotf2 hangs on a
 * truncated file and trusts any count. Private to src/otf2. */
#ifndef TVIEW_OTF2_ARCHIVE_DEFINITION_FILE_H
#define TVIEW_OTF2_ARCHIVE_DEFINITION_FILE_H

#include "base/error.h"

enum { MOST_DEFINITIONS = 1 << 25, LONGEST_NAME = 1 << 20 };

enum file_state { FILE_INTACT, FILE_DAMAGED, FILE_PAST_LIMIT };

/* `*sound_size` is where the last sound record ends, or 0. Unless the file is whole, `error` says
 * what is wrong. */
enum file_state examine_definition_file(const char *path, size_t *sound_size, struct error *error);
bool check_file_is_intact(const char *path, struct error *error);

#endif
