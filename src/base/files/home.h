/* The ~ in paths that no shell has expanded: after --option=, at the prompt, in the config file. */
#ifndef TVIEW_BASE_FILES_HOME_H
#define TVIEW_BASE_FILES_HOME_H

/* Replaces a first part that is ~ with $HOME. The caller frees the result. */
char *expand_home(const char *path);

/* Like expand_home, for an option's value, which may be NULL. The result lasts as long as the
 * process. Only the main thread may call it. */
const char *option_path(const char *value);

#endif
