/* Which command line each key stands for. A key is named by its character, or as Left, Right, Up,
 * Down, Shift-Left, Shift-Right, PageUp, PageDown, Home, End, Enter, Escape, Tab, Space, Backspace,
 * Delete, F1 to F12, or Ctrl-A to Ctrl-Z. */
#ifndef TVIEW_APP_COMMANDS_KEYS_H
#define TVIEW_APP_COMMANDS_KEYS_H

#include "app/commands/commands.h"
#include "base/buffer.h"

void bind_default_keys(struct app *app);

/* The command line of a key; empty if it does nothing. */
const char *line_of_key(const struct app *app, const char *key);

/* The first key that now runs a command line; empty without one. */
const char *key_of_command(const struct app *app, const char *command);
/* That key as hints show it, such as Esc or an arrow. */
const char *short_key_of_command(const struct app *app, const char *command);

#endif
