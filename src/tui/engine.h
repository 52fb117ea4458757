/* Runs the app on a thread of its own, so that the terminal's thread never waits for the index.
 *
 * Inputs queue up, but frames do not: one is drawn only when no input is waiting, and a new input
 * cancels it. A command is cancelled by a new key only once it has kept the user waiting, so that
 * keys typed ahead all take effect. The pointer's motion cancels nothing, or a moving mouse would
 * hold off every frame; of its waiting moves, only the last counts. */
#ifndef TVIEW_TUI_ENGINE_H
#define TVIEW_TUI_ENGINE_H

#include "app/app.h"

struct engine;

/* The app and the trace are the engine's until engine_stop. Returns NULL on failure. */
struct engine *engine_start(struct app *app, struct trace *trace, struct screen_size size,
                            bool is_light, struct error *error);
/* Returns false if the engine ended by itself, because the trace cannot be shown. */
bool engine_stop(struct engine *engine, struct error *error);

void engine_send(struct engine *engine, const struct input *input);
void engine_resize(struct engine *engine, struct screen_size size);
void engine_set_background(struct engine *engine, bool is_light);
void engine_warn(struct engine *engine, const char *text);
void engine_add_notice(struct engine *engine, const char *text);

/* Becomes readable when there is a frame or a request to take. */
int engine_descriptor(const struct engine *engine);
/* Swaps the newest frame into `grid`, if there is one. */
bool engine_take_frame(struct engine *engine, struct grid *grid);
struct terminal_request engine_take_request(struct engine *engine);

#endif
