/* Text for the command lines that tview prints. */
#ifndef TVIEW_BASE_TEXT_SHELL_H
#define TVIEW_BASE_TEXT_SHELL_H

#include "base/buffer.h"

/* Appends a word, quoted if a shell would otherwise change it. */
void add_shell_word(buffer *text, const char *word);
/* Appends " --name value", with the value quoted in the same way. */
void add_shell_option(buffer *text, const char *name, const char *value);

#endif
