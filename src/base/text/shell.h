/* Text for the command lines that tview prints. */
#ifndef TVIEW_BASE_TEXT_SHELL_H
#define TVIEW_BASE_TEXT_SHELL_H

#include "base/buffer.h"

/* Quoted, if need be, so that a shell reads it as these very bytes. */
void add_shell_word(buffer *text, const char *word);
/* " --name value" */
void add_shell_option(buffer *text, const char *name, const char *value);

#endif
