/* Replays the tables of docs/tour.md. */
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/screen.h"

#include <stdio.h>
#include <string.h>

static void each_step_shows_what_the_tour_says(void **state) {
    (void)state;
    FILE *tour = fopen("docs/tour.md", "re");
    assert_non_null(tour);
    struct screen *screen = screen_open("sample-traces/gpu-jacobi", 120, 40);
    size_t steps = 0;
    char line[512];
    while (fgets(line, sizeof line, tour)) {
        char keys[128];
        char expected[128];
        if (strncmp(line, "| `", 3) != 0)
            continue;
        assert_int_equal(sscanf(line, "| `%127[^`]` | `%127[^`]` |", keys, expected), 2);
        screen_type(screen, keys);
        if (!strstr(screen_text(screen), expected))
            print_error("after %s, the screen lacks '%s':\n%s", keys, expected,
                        screen_text(screen));
        assert_non_null(strstr(screen_text(screen), expected));
        steps++;
    }
    assert_true(steps >= 20);
    screen_close(screen);
    fclose(tour);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_step_shows_what_the_tour_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
