/* The walk to a cause, from a call that a killed run never left. */
#ifndef TVIEW_APP_COMMANDS_WHY_STUCK_H
#define TVIEW_APP_COMMANDS_WHY_STUCK_H

#include "app/state.h"

enum stuck { NOT_STUCK, STUCK_FOR_A_RANK, STUCK_FOR_UNKNOWN };

/* For the cursor. With STUCK_FOR_A_RANK, it fills the step and says what that shows. */
enum stuck find_stuck_step(const struct app *app, struct chain_step *step, buffer *text);

#endif
