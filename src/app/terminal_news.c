/* What the terminal's side tells the app, other than input. Declared in app.h. */
#include "app/diff_view.h"

/* The next key clears the notice, and what would be added to it is then out of date. */
void app_add_notice(struct app *app, const char *text) {
    app = app_active(app);
    if (app->notice.count > 0)
        buffer_format(&app->notice, "\n%s", text);
}

void app_set_background(struct app *app, bool is_light) {
    app_active(app)->look.is_light = is_light;
}
