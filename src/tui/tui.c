#include "tui/tui.h"

#include "render/backends/ansi.h"
#include "tui/answers.h"
#include "tui/engine.h"
#include "tui/keyboard.h"
#include "tui/terminal.h"
#include "tui/terminal_requests.h"

#include <poll.h>
#include <signal.h>
#include <string.h>

struct viewer {
    struct engine *engine;
    struct grid shown; /* Empty while the screen's content is unknown. */
    struct grid next;
    buffer bytes;
    char *command_line; /* The last one copied. */
    int ending_signal;
    bool is_light; /* As the engine was last told. */
    bool done;
};

static void paint_new_frame(struct viewer *viewer) {
    if (!engine_take_frame(viewer->engine, &viewer->next))
        return;
    buffer_clear(&viewer->bytes);
    grid_print_changes(&viewer->shown, &viewer->next, &viewer->bytes);
    viewer->done |= !terminal_write(buffer_text(&viewer->bytes));
    struct grid spare = viewer->shown;
    viewer->shown = viewer->next;
    viewer->next = spare;
}

static void start_afresh(struct viewer *viewer) {
    grid_free(&viewer->shown);
    engine_resize(viewer->engine, terminal_size());
}

static void serve(struct viewer *viewer, struct terminal_request *request) {
    struct error error;
    bool success = true;
    if (request->kind == REQUEST_QUIT) {
        viewer->done = true;
    } else if (request->kind == REQUEST_COPY) {
        engine_add_notice(viewer->engine, copy_to_clipboard(request->text));
        free(viewer->command_line);
        viewer->command_line = string_copy(request->text);
    } else {
        if (request->kind == REQUEST_EDIT)
            success = run_editor(request->text, request->line, &error);
        else if (request->kind == REQUEST_PICTURE)
            success = show_picture(&request->image, request->protocol, &error);
        start_afresh(viewer);
    }
    if (!success)
        engine_warn(viewer->engine, error.message);
    terminal_request_free(request);
}

static void suspend(bool whole_job) {
    keyboard_drain();
    terminal_suspend(whole_job);
}

static void handle_signal(struct viewer *viewer, int number) {
    if (number == SIGTSTP)
        suspend(false);
    if (number == SIGTSTP || number == SIGCONT || number == SIGWINCH) {
        start_afresh(viewer);
    } else {
        viewer->ending_signal = number;
        viewer->done = true;
    }
}

static void handle_input(struct viewer *viewer, const struct input *input) {
    if (strcmp(input->key, "Ctrl-Z") != 0) {
        engine_send(viewer->engine, input);
        return;
    }
    suspend(true);
    start_afresh(viewer);
}

static void follow_background(struct viewer *viewer) {
    if (viewer->shown.columns > 0 && !viewer->done)
        ask_around_tmux();
    if (viewer->is_light == terminal_traits().is_light)
        return;
    viewer->is_light = !viewer->is_light;
    engine_set_background(viewer->engine, viewer->is_light);
}

static void run_loop(struct viewer *viewer) {
    struct pollfd sources[] = {
        {terminal_input_descriptor(), POLLIN, 0},
        {terminal_signal_descriptor(), POLLIN, 0},
        {engine_descriptor(viewer->engine), POLLIN, 0},
    };
    while (!viewer->done) {
        if (poll(sources, COUNT_OF(sources), -1) > 0 && sources[0].revents & ~POLLIN)
            viewer->done = true; /* The terminal is gone. */
        for (int number; (number = terminal_take_signal());)
            handle_signal(viewer, number);
        for (struct input input; !viewer->done && keyboard_read(&input);)
            handle_input(viewer, &input);
        paint_new_frame(viewer);
        for (struct terminal_request request;
             !viewer->done && (request = engine_take_request(viewer->engine)).kind != REQUEST_NONE;)
            serve(viewer, &request);
        follow_background(viewer);
    }
}

bool tui_run(struct app *app, struct trace *trace, struct error *error) {
    if (!terminal_open(error))
        return false;
    keyboard_start();
    ask_about_terminal();
    app_resize(app, terminal_size());
    struct viewer viewer = {.is_light = terminal_traits().is_light};
    viewer.engine = engine_start(app, trace, terminal_size(), viewer.is_light, error);
    if (viewer.engine)
        run_loop(&viewer);
    keyboard_drain();
    terminal_close();
    if (viewer.ending_signal)
        raise(viewer.ending_signal);
    /* Not every terminal takes OSC 52, so the command also stays in the scroll-back. */
    if (viewer.command_line)
        puts(viewer.command_line);
    free(viewer.command_line);
    grid_free(&viewer.shown);
    grid_free(&viewer.next);
    array_free(&viewer.bytes);
    return viewer.engine && engine_stop(viewer.engine, error);
}
