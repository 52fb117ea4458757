/* sweep TRACE [OPTION VALUE]...: zooms a 200x60 true-colour viewer from the whole trace down to one
 * tick, and prints how long the frames took and how many bytes they would send. A frame is all the
 * work from a key to the bytes for the terminal, and each shows a window that no earlier frame
 * showed. */
#include "app/app.h"
#include "base/text/text.h"
#include "render/backends/ansi.h"
#include "tests/bench/stopwatch.h"

#include <string.h>

/* Sweeps start from windows of several lengths, so that no unlucky zoom falls between two halvings.
 */
static const char *const first_windows[] = {":", "5%:89%", "20%:91%", "1%:60%"};
enum { CURSOR_STEPS = 6 };

struct sweep {
    struct app *app;
    struct grid shown;
    ARRAY(double) frame_times;
    size_t zooms;
    size_t zoom_bytes;
    size_t most_cursor_bytes;
};

/* Returns the bytes sent. */
static size_t press(struct sweep *sweep, const char *key) {
    struct input input = {.kind = INPUT_KEY};
    snprintf(input.key, sizeof input.key, "%s", key);
    struct grid next = {0};
    buffer bytes = {0};
    double start = now();
    app_handle(sweep->app, &input, NULL);
    app_frame(sweep->app, NULL, &next);
    grid_print_changes(&sweep->shown, &next, &bytes);
    array_push(&sweep->frame_times, now() - start);
    grid_free(&sweep->shown);
    sweep->shown = next;
    size_t size = bytes.count;
    array_free(&bytes);
    return size;
}

static void step_cursor(struct sweep *sweep) {
    static const char *const keys[CURSOR_STEPS] = {"Right", "Right", "Down", "Left", "Left", "Up"};
    size_t frames = sweep->frame_times.count;
    for (size_t i = 0; i < CURSOR_STEPS; i++) {
        size_t bytes = press(sweep, keys[i]);
        sweep->most_cursor_bytes = LARGER(sweep->most_cursor_bytes, bytes);
    }
    sweep->frame_times.count = frames; /* They would only flatter the median. */
}

static int compare_times(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static void sweep_from(struct sweep *sweep, const struct trace *trace, const char *window) {
    enum { PLOT_COLUMNS = 200 };
    struct error error;
    app_run_option(sweep->app, "time", window, &error);
    app_run_option(sweep->app, "goto", "47%", &error);
    press(sweep, "Escape");
    for (ticks length = range_length(trace_range(trace)) / 2; length > 1; length /= 2) {
        /* With fewer ticks than columns, a step reaches the edge, and moves the window. */
        if (length > PLOT_COLUMNS)
            step_cursor(sweep);
        sweep->zoom_bytes += press(sweep, "+");
        sweep->zooms++;
    }
}

int main(int argc, char **argv) {
    text_start();
    struct error error = {"usage: sweep TRACE [OPTION VALUE]..."};
    struct trace *trace = argc % 2 == 0 ? trace_open(argv[1], workers_default(), &error) : NULL;
    if (!trace) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    trace_wait(trace, -1);
    struct sweep sweep = {
        .app = app_new(trace, argv[1], (struct look){.theme = THEME_DARK, .depth = COLOURS_TRUE})};
    app_resize(sweep.app, (struct screen_size){.columns = 200, .rows = 60});
    app_catch_up(sweep.app, &error);
    for (int i = 2; i < argc; i += 2) {
        if (!app_run_option(sweep.app, argv[i], argv[i + 1], &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    for (size_t i = 0; i < COUNT_OF(first_windows); i++)
        sweep_from(&sweep, trace, first_windows[i]);

    array_sort(&sweep.frame_times, compare_times);
    printf("slowest_frame_s %.6f\n", *array_last(&sweep.frame_times));
    printf("median_frame_s %.6f\n", sweep.frame_times.items[sweep.frame_times.count / 2]);
    printf("cursor_step_bytes %zu\n", sweep.most_cursor_bytes);
    printf("zoom_step_bytes %zu\n", sweep.zoom_bytes / LARGER(sweep.zooms, 1));
    array_free(&sweep.frame_times);
    grid_free(&sweep.shown);
    app_free(sweep.app);
    trace_close(trace);
    return 0;
}
