/* The viewer's thread: keys typed ahead all count, whatever frames they cancel and
 * however much the pointer moves. */
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tui/engine.h"

#include <poll.h>
#include <string.h>

enum { COLUMNS = 100, ROWS = 30, MOVES = 5000, PATIENCE_MS = 60000 };

static const char trace_path[] = "sample-traces/gpu-jacobi";

static bool same_grid(const struct grid *a, const struct grid *b) {
    return a->columns == b->columns && a->rows == b->rows &&
           memcmp(a->cells, b->cells, sizeof *a->cells * COLUMNS * ROWS) == 0;
}

TEST(a_burst_of_keys_ends_on_the_same_screen_as_typing_them_one_by_one) {
    static const char keys[] = "+++lllllljjjdddd--eL+++m";
    struct screen *slow = screen_open(trace_path, COLUMNS, ROWS);
    struct screen *fast = screen_open(trace_path, COLUMNS, ROWS);
    screen_type(slow, keys);

    struct error error;
    struct engine *engine =
        engine_start(fast->app, fast->trace, (struct screen_size){.columns = COLUMNS, .rows = ROWS},
                     false, &error);
    check(engine != NULL);
    for (const char *key = keys; *key; key++) {
        /* More moves than the queue of inputs could hold. */
        for (int move = 0; move < MOVES; move++)
            engine_send(
                engine,
                &(struct input){.kind = INPUT_HOVER, .column = move % COLUMNS, .row = ROWS / 2});
        engine_send(engine, &(struct input){.kind = INPUT_KEY, .key = {*key}});
    }
    struct grid shown = {0};
    while (!same_grid(&shown, &slow->grid)) {
        check_equal(poll(&(struct pollfd){engine_descriptor(engine), POLLIN, 0}, 1, PATIENCE_MS),
                    1);
        engine_take_frame(engine, &shown);
    }
    check(engine_stop(engine, &error));
    grid_free(&shown);
    screen_close(slow);
    screen_close(fast);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_of_keys_ends_on_the_same_screen_as_typing_them_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
