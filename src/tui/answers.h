/* Queries the terminal, and parses its answers. Nothing here waits: answers arrive among the keys,
 * at any time. Each round ends with a query that every terminal answers, so that its answer shows
 * that no other is on its way. */
#ifndef TVIEW_TUI_ANSWERS_H
#define TVIEW_TUI_ANSWERS_H

#include "base/common.h"

enum multiplexer { MULTIPLEXER_NONE, MULTIPLEXER_TMUX, MULTIPLEXER_SCREEN };

/* What is known of the terminal. Until it has answered, these are guesses from the environment. */
struct terminal_traits {
    enum multiplexer multiplexer;
    bool is_light;
    bool has_sixel;
    bool has_kitty_graphics;
};

struct terminal_traits terminal_traits(void);

/* Call once, after terminal_open: asks what the terminal is, and for its background. */
void ask_about_terminal(void);
/* Asks the terminal outside tmux for its background, once, if tmux does not answer. That runs the
 * tmux command, so call it after the first frame. */
void ask_around_tmux(void);
void ask_about_graphics(void);
/* Asks only the closing question. Its answer shows that all earlier input has arrived. */
void ask_for_receipt(void);

/* Parses an answer: an escape sequence without its ESC or terminator. Others are ignored. */
void answers_take(const char *sequence);
/* For how many milliseconds answers are still worth waiting for; 0 if none is due. */
int answers_due_ms(void);

#endif
