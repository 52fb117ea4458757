#include "tui/engine.h"

#include "analysis/waits/diagnosis.h"
#include "base/clock.h"
#include "load/damage.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { LOADING_FRAME_MS = 150, PATIENCE_MS = 300, MOST_WAITING_INPUTS = 4096 };

struct engine {
    struct app *app;
    struct trace *trace;
    pthread_t thread;
    int wake_descriptor;
    cancel_token cancel_frame;
    cancel_token cancel_command;
    bool saw_loaded;
    bool saw_change;
    struct grid drawn;
    struct grid latest; /* A copy of the last whole frame, to show progress on. */

    pthread_mutex_t lock; /* For all that follows. */
    pthread_cond_t changed;
    ARRAY(struct input) inputs;
    size_t next_input;
    struct screen_size size;
    bool is_light;
    char *warning;
    char *note;
    bool has_idle_work;
    bool frame_is_due;
    bool stopping;
    bool in_command;
    int64_t command_start_ms;
    struct grid frame;
    bool has_frame;
    ARRAY(struct terminal_request) requests;
    bool failed;
    struct error failure;
};

/* Called without the lock, from within a command or a frame. */
static void show_progress(void *context, const char *doing, double fraction) {
    struct engine *engine = context;
    char *text = doing ? string_format("%s %d%%", doing, (int)(99 * fraction)) : string_copy("");
    pthread_mutex_lock(&engine->lock);
    if (engine->latest.columns != engine->size.columns || engine->latest.rows != engine->size.rows)
        grid_clear(&engine->latest, engine->size.columns, engine->size.rows);
    grid_copy(&engine->frame, &engine->latest);
    grid_write_last_line(&engine->frame, text);
    engine->has_frame = true;
    eventfd_write(engine->wake_descriptor, 1);
    pthread_mutex_unlock(&engine->lock);
    free(text);
}

/* The functions from here to `run` are called with the lock held, and release it while they work.
 */

static void post_request(struct engine *engine, struct terminal_request request) {
    if (request.kind == REQUEST_NONE)
        return;
    engine->stopping |= request.kind == REQUEST_QUIT;
    array_push(&engine->requests, request);
    eventfd_write(engine->wake_descriptor, 1);
}

static void handle_next_input(struct engine *engine) {
    struct input input = engine->inputs.items[engine->next_input++];
    if (engine->next_input == engine->inputs.count)
        engine->next_input = engine->inputs.count = 0;
    if (input.kind == INPUT_HOVER) {
        engine->frame_is_due |= app_hover(engine->app, input.column, input.row);
        return;
    }
    atomic_store(&engine->cancel_command, false);
    engine->in_command = true;
    engine->command_start_ms = now_ms();
    pthread_mutex_unlock(&engine->lock);
    app_handle(engine->app, &input, &engine->cancel_command);
    pthread_mutex_lock(&engine->lock);
    engine->in_command = false;
    engine->frame_is_due = true;
    post_request(engine, app_take_request(engine->app));
}

static void draw_frame(struct engine *engine) {
    struct screen_size size = engine->size;
    if (engine->warning)
        app_warn(engine->app, engine->warning);
    if (engine->note)
        app_add_notice(engine->app, engine->note);
    free(engine->warning);
    free(engine->note);
    engine->warning = engine->note = NULL;
    app_set_background(engine->app, engine->is_light);
    engine->frame_is_due = false;
    atomic_store(&engine->cancel_frame, false);
    pthread_mutex_unlock(&engine->lock);
    app_resize(engine->app, size);
    bool complete = app_frame(engine->app, &engine->cancel_frame, &engine->drawn);
    if (complete)
        grid_copy(&engine->latest, &engine->drawn);
    pthread_mutex_lock(&engine->lock);
    if (!complete)
        return;
    struct grid spare = engine->frame;
    engine->frame = engine->drawn;
    engine->drawn = spare;
    engine->has_frame = engine->has_idle_work = true;
    eventfd_write(engine->wake_descriptor, 1);
}

static void work_between_frames(struct engine *engine) {
    pthread_mutex_unlock(&engine->lock);
    enum idle_step step = app_idle_step(engine->app);
    pthread_mutex_lock(&engine->lock);
    engine->has_idle_work = step != IDLE_NOTHING;
    engine->frame_is_due |= step == IDLE_FRAME_DUE;
}

static void finish_loading(struct engine *engine) {
    engine->saw_loaded = true;
    engine->frame_is_due = true;
    if (!trace_check(engine->trace, &engine->failure)) {
        engine->failed = true;
        post_request(engine, (struct terminal_request){.kind = REQUEST_QUIT});
        return;
    }
    pthread_mutex_unlock(&engine->lock);
    struct error error;
    buffer warnings = {0};
    if (!app_catch_up(engine->app, &error))
        buffer_format(&warnings, "%s\n", error.message);
    buffer_add(&warnings, app_warnings(engine->app));
    damage_describe(engine->trace, &warnings);
    clocks_describe(&engine->trace->clocks, engine->trace->definitions, &warnings);
    if (warnings.count > 0)
        app_warn_unasked(engine->app, buffer_text(&warnings));
    array_free(&warnings);
    pthread_mutex_lock(&engine->lock);
}

static void warn_of_change(struct engine *engine) {
    engine->saw_change = true;
    engine->frame_is_due = true;
    pthread_mutex_unlock(&engine->lock);
    struct error error;
    if (!trace_check(engine->trace, &error))
        app_warn(engine->app, error.message);
    pthread_mutex_lock(&engine->lock);
}

/* Once the trace is loaded, nothing but an input wakes this thread. */
static void wait_for_work(struct engine *engine) {
    if (engine->saw_loaded) {
        pthread_cond_wait(&engine->changed, &engine->lock);
        return;
    }
    int64_t end = now_ms() + LOADING_FRAME_MS;
    pthread_cond_timedwait(&engine->changed, &engine->lock,
                           &(struct timespec){end / 1000, end % 1000 * 1000000});
    engine->frame_is_due = true;
}

/* Between two frames no query is open, so trace_wait may shift the clocks. */
static bool poll_loading(struct engine *engine) {
    pthread_mutex_unlock(&engine->lock);
    trace_wait(engine->trace, 0);
    pthread_mutex_lock(&engine->lock);
    return trace_is_loaded(engine->trace);
}

static void *run(void *argument) {
    struct engine *engine = argument;
    pthread_mutex_lock(&engine->lock);
    while (!engine->stopping) {
        bool has_just_loaded = !engine->saw_loaded && poll_loading(engine);
        if (engine->stopping)
            break;
        if (has_just_loaded)
            finish_loading(engine);
        else if (engine->inputs.count > 0)
            handle_next_input(engine);
        else if (engine->saw_loaded && !engine->saw_change && index_is_stale(engine->trace->index))
            warn_of_change(engine);
        else if (engine->frame_is_due)
            draw_frame(engine);
        else if (engine->has_idle_work)
            work_between_frames(engine);
        else
            wait_for_work(engine);
    }
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

static void engine_free(struct engine *engine) {
    array_each(request, &engine->requests)
        terminal_request_free(request);
    array_free(&engine->requests);
    array_free(&engine->inputs);
    grid_free(&engine->frame);
    grid_free(&engine->drawn);
    grid_free(&engine->latest);
    diagnosis_show_progress(diagnosis_of(engine->trace), (struct progress_display){0});
    close(engine->wake_descriptor);
    pthread_cond_destroy(&engine->changed);
    pthread_mutex_destroy(&engine->lock);
    free(engine->warning);
    free(engine->note);
    free(engine);
}

struct engine *engine_start(struct app *app, struct trace *trace, struct screen_size size,
                            bool is_light, struct error *error) {
    struct engine *engine = memory_new(1, sizeof *engine);
    engine->app = app;
    engine->trace = trace;
    engine->size = size;
    engine->is_light = is_light;
    engine->frame_is_due = true;
    diagnosis_show_progress(diagnosis_of(trace), (struct progress_display){show_progress, engine});
    pthread_mutex_init(&engine->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&engine->changed, &attributes);
    engine->wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int failure =
        engine->wake_descriptor < 0 ? errno : pthread_create(&engine->thread, NULL, run, engine);
    if (!failure)
        return engine;
    fail(error, "cannot start the viewer's thread: %s", strerror(failure));
    engine_free(engine);
    return NULL;
}

/* Ends a change made under the lock: the frame being drawn is out of date. */
static void announce(struct engine *engine) {
    engine->frame_is_due = true;
    atomic_store(&engine->cancel_frame, true);
    pthread_cond_signal(&engine->changed);
    pthread_mutex_unlock(&engine->lock);
}

bool engine_stop(struct engine *engine, struct error *error) {
    pthread_mutex_lock(&engine->lock);
    engine->stopping = true;
    atomic_store(&engine->cancel_command, true);
    announce(engine);
    pthread_join(engine->thread, NULL);
    bool success = !engine->failed;
    *error = engine->failure;
    engine_free(engine);
    return success;
}

void engine_send(struct engine *engine, const struct input *input) {
    bool is_motion = input->kind == INPUT_HOVER || input->kind == INPUT_DRAG;
    pthread_mutex_lock(&engine->lock);
    size_t waiting = engine->inputs.count - engine->next_input;
    if (is_motion && waiting > 0 && array_last(&engine->inputs)->kind == input->kind)
        *array_last(&engine->inputs) = *input;
    else if (waiting < MOST_WAITING_INPUTS)
        array_push(&engine->inputs, *input);
    if (engine->in_command && input->kind == INPUT_KEY &&
        now_ms() - engine->command_start_ms > PATIENCE_MS)
        atomic_store(&engine->cancel_command, true);
    if (!is_motion) {
        announce(engine);
        return;
    }
    pthread_cond_signal(&engine->changed);
    pthread_mutex_unlock(&engine->lock);
}

void engine_set_background(struct engine *engine, bool is_light) {
    pthread_mutex_lock(&engine->lock);
    engine->is_light = is_light;
    announce(engine);
}

void engine_resize(struct engine *engine, struct screen_size size) {
    pthread_mutex_lock(&engine->lock);
    engine->size = size;
    announce(engine);
}

void engine_warn(struct engine *engine, const char *text) {
    pthread_mutex_lock(&engine->lock);
    free(engine->warning);
    engine->warning = string_copy(text);
    announce(engine);
}

void engine_add_notice(struct engine *engine, const char *text) {
    pthread_mutex_lock(&engine->lock);
    free(engine->note);
    engine->note = string_copy(text);
    announce(engine);
}

int engine_descriptor(const struct engine *engine) {
    return engine->wake_descriptor;
}

bool engine_take_frame(struct engine *engine, struct grid *grid) {
    eventfd_read(engine->wake_descriptor, &(eventfd_t){0});
    pthread_mutex_lock(&engine->lock);
    bool has_frame = engine->has_frame;
    if (has_frame) {
        struct grid spare = *grid;
        *grid = engine->frame;
        engine->frame = spare;
    }
    engine->has_frame = false;
    pthread_mutex_unlock(&engine->lock);
    return has_frame;
}

struct terminal_request engine_take_request(struct engine *engine) {
    struct terminal_request request = {0};
    pthread_mutex_lock(&engine->lock);
    if (engine->requests.count > 0) {
        request = engine->requests.items[0];
        memmove(engine->requests.items, engine->requests.items + 1,
                --engine->requests.count * sizeof request);
    }
    pthread_mutex_unlock(&engine->lock);
    return request;
}
