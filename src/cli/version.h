/* tview's version, defined only here. The packages' names and the installed man page use it. */
#ifndef TVIEW_CLI_VERSION_H
#define TVIEW_CLI_VERSION_H

#define TVIEW_VERSION "0.1"

#endif
