/* The targets for what users type: filters in all their forms, and the config file with keys. */
#include "base/text/text_file.h"
#include "filters/filter.h"
#include "filters/ranks.h"
#include "filters/times.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MOST_KEYS = 48 };

static struct app *start_app(bool has_gpu) {
    return app_new(fixed_trace(has_gpu), "trace", (struct look){.depth = COLOURS_TRUE});
}

static void require_ranks_read_back(const char *text) {
    struct rank_set set;
    struct rank_set again;
    struct error error;
    if (!parse_ranks(text, &set, &error))
        return;
    buffer printed = {0};
    format_ranks(&set, &printed);
    require(parse_ranks(buffer_text(&printed), &again, &error), error.message);
    for (uint32_t rank = 0; rank < 100; rank++)
        require(rank_set_holds(&set, rank) == rank_set_holds(&again, rank), text);
    array_free(&printed);
}

static void require_time_reads_back(const char *text) {
    const struct trace *trace = fixed_trace(false);
    ticks time = 0;
    ticks again = 0;
    struct error error;
    if (!parse_time(trace, trace_range(trace).end, text, &time, &error))
        return;
    require(parse_time(trace, trace_range(trace).end, exact_time(trace, time).text, &again, &error),
            error.message);
    require(time == again, text);
}

/* The first byte chooses the option, and the rest is its argument. */
static void read_filter(const uint8_t *bytes, size_t size) {
    static const char *const options[] = {"where",  "messages", "filter-file", "hide", "only",
                                          "search", "time",     "goto",        "ranks"};
    if (size == 0)
        return;
    const char *option = options[(uint8_t)(*bytes - '0') % COUNT_OF(options)];
    char *text = string_format("%.*s", (int)size - 1, (const char *)bytes + 1);
    bool is_file = strcmp(option, "filter-file") == 0;
    if (is_file)
        sandbox_write("input", bytes + 1, size - 1);
    require_ranks_read_back(text);
    require_time_reads_back(text);
    struct app *app = start_app(strcmp(option, "messages") == 0);
    struct error error = {0};
    if (app_run_option(app, option, is_file ? "input" : text, &error) && app_catch_up(app, &error))
        exercise_report(&profile_report, app_request(app), FORMAT_CSV);
    else
        require(*error.message, "a refusal needs a message");
    app_free(app);
    free(text);
}

/* Keys follow the file's text after a form feed. */
static void read_config(const uint8_t *bytes, size_t size) {
    const uint8_t *feed = size > 0 ? memchr(bytes, '\f', size) : NULL;
    size_t length = feed ? (size_t)(feed - bytes) : size;
    sandbox_write("tview/config", bytes, length);
    struct app *app = start_app(length % 4 == 0);
    app_read_config(app, NULL);
    app_resize(app, (struct screen_size){.columns = 80, .rows = 24});
    app_catch_up(app, &(struct error){0});
    exercise_key(app, 'l');
    for (size_t i = length + 1; i < size && i <= length + MOST_KEYS; i++)
        exercise_key(app, bytes[i]);
    app_free(app);
}

const struct fuzz_target filters_target = {"filters", read_filter, NULL, NULL};
const struct fuzz_target config_target = {"config", read_config, NULL, NULL};
