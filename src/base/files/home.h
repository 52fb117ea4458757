/* The ~ in paths that no shell has expanded: after --option=, at the prompt, in the config file. */
#ifndef TVIEW_BASE_FILES_HOME_H
#define TVIEW_BASE_FILES_HOME_H

/* Replaces a first part that is ~ with $HOME. The caller frees the result. */
char *expand_home(const char *path);

/* The same for an option's value, which may be NULL. Like the value, the result lasts as long as
 * the process. For the main thread only. */
const char *option_path(const char *value);

#endif
