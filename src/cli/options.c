#include "cli/options.h"

#include "app/commands/commands.h"
#include "base/files/home.h"
#include "base/text/suggest.h"
#include "cli/destination.h"
#include "cli/option_names.h"
#include "cli/regression.h"
#include "cli/series.h"
#include "filters/quantity.h"
#include "load/cache/cache.h"

#include <string.h>
#include <unistd.h>

enum own_option {
    EXPORT,
    OUTPUT,
    SIZE,
    FORMAT,
    THREADS,
    CLOCKS,
    FAIL_IF_SLOWER,
    NO_CACHE,
    BESIDE,
    STRICT,
    WEAK,
    HELP,
    VERSION,
    OWN_OPTIONS
};

/* Those from NO_CACHE on take no value. */
static const char *const own_names[OWN_OPTIONS] = {
    "export",   "output", "size",   "format", "threads", "clocks", "fail-if-slower",
    "no-cache", "beside", "strict", "weak",   "help",    "version"};

const struct option_names own_option_names = {own_names, OWN_OPTIONS, NO_CACHE};

struct parser {
    struct options *options;
    char **next;
    char **end;
    const char *values[OWN_OPTIONS]; /* NULL unless given. */
    ARRAY(const char *) words;
};

static bool fail_unknown(const char *dashes, const char *name, struct error *error) {
    struct suggestion nearest = {.typed = name};
    for (size_t i = 0; i < OWN_OPTIONS; i++)
        suggestion_offer(&nearest, own_names[i]);
    for (const struct command *command = commands; command < commands + command_count; command++)
        if (command->flags & IS_OPTION)
            suggestion_offer(&nearest, command->name);
    return fail(error, "unknown option %s%s; did you mean --%s?", dashes, name, nearest.best);
}

static bool take_value(struct parser *parser, const char *name, const char **value,
                       struct error *error) {
    if (!*value && parser->next < parser->end)
        *value = *parser->next++;
    return (*value && **value) || fail(error, "--%s needs a value", name);
}

static bool is_next_word(const struct parser *parser, const char *word) {
    return parser->next < parser->end && strcmp(*parser->next, word) == 0;
}

static bool read_view_option(struct parser *parser, const char *name, const char *value,
                             struct error *error) {
    const struct command *command = command_find(name, error);
    if (!command || !(command->flags & IS_OPTION))
        return fail_unknown("--", name, error);
    if (command->argument == TAKES_SWITCH && !value && !is_next_word(parser, "on") &&
        !is_next_word(parser, "off"))
        value = "on";
    if (!take_value(parser, name, &value, error))
        return false;
    if (strcmp(name, "view") == 0 && strcmp(value, scaling_report.name) == 0) {
        parser->options->draws_series = true;
        return true;
    }
    struct error cause;
    if (!command_check(command, value, &cause))
        return fail(error, "--%s: %s", name, cause.message);
    bool is_test = command->argument == TAKES_CALL_TEST || command->argument == TAKES_MESSAGE_TEST;
    array_each(earlier, &parser->options->view_options)
        if (earlier->command == command && (is_test || strcmp(command->name, "filter-file") == 0))
            return fail(error, "--%s can be given once; join the two%s", command->name,
                        is_test ? " with `and`" : " files");
    array_push(&parser->options->view_options, (struct view_option){command, value});
    return true;
}

/* `value` is what followed an equals sign, or NULL. */
static bool read_option(struct parser *parser, const char *name, const char *value,
                        struct error *error) {
    for (size_t option = 0; option < OWN_OPTIONS; option++) {
        if (strcmp(name, own_names[option]) != 0)
            continue;
        if (option >= NO_CACHE && value)
            return fail(error, "--%s takes no value", name);
        parser->values[option] = option >= NO_CACHE ? "" : value;
        return option >= NO_CACHE || take_value(parser, name, &parser->values[option], error);
    }
    return read_view_option(parser, name, value, error);
}

static bool read_argument(struct parser *parser, const char *argument, struct error *error) {
    if (strcmp(argument, "--") == 0) {
        while (parser->next < parser->end)
            array_push(&parser->words, *parser->next++);
        return true;
    }
    if (strncmp(argument, "--", 2) == 0) {
        const char *equals = strchr(argument, '=');
        char *name = string_format("%.*s", (int)strcspn(argument + 2, "="), argument + 2);
        bool success = read_option(parser, name, equals ? equals + 1 : NULL, error);
        free(name);
        return success;
    }
    if (strncmp(argument, "-o", 2) == 0)
        return read_option(parser, "output", argument[2] ? argument + 2 : NULL, error);
    if (strcmp(argument, "-h") == 0)
        return read_option(parser, "help", NULL, error);
    if (argument[0] == '-')
        return fail_unknown("-", argument + 1, error);
    array_push(&parser->words, argument);
    return true;
}

static bool choose(const struct parser *parser, enum own_option option, const char *const *names,
                   size_t count, size_t *chosen, struct error *error) {
    struct error cause;
    const char *value = parser->values[option];
    return !value || choose_word(value, names, count, "value", chosen, &cause) ||
           fail(error, "--%s: %s", own_names[option], cause.message);
}

static bool read_size(const char *text, struct options *options, struct error *error) {
    char *rest = NULL;
    long width = strtol(text, &rest, 10);
    long height = *rest == 'x' || *rest == 'X' ? strtol(rest + 1, &rest, 10) : 0;
    if (*rest || width <= 0 || height <= 0)
        return fail(error, "--size: '%s' is not a size; write one like 1600x900", text);
    options->size =
        (struct export_size){(int)SMALLER(width, INT32_MAX), (int)SMALLER(height, INT32_MAX)};
    return export_check_size(options->export_format, options->size, error);
}

static bool read_cache_settings(const struct parser *parser, struct error *error) {
    struct trace_options *loading = &parser->options->loading;
    parser->options->beside = parser->values[BESIDE] != NULL;
    loading->uses_index_files = !parser->values[NO_CACHE];
    loading->cache_limit = DEFAULT_CACHE_LIMIT;
    const char *limit = getenv(CACHE_LIMIT_VARIABLE);
    return !limit || !*limit || parse_byte_size(limit, &loading->cache_limit) ||
           fail(error, CACHE_LIMIT_VARIABLE ": '%s' is not a size; write one like 5GiB", limit);
}

static bool read_values(const struct parser *parser, struct error *error) {
    struct options *options = parser->options;
    size_t export_format = EXPORT_TXT;
    size_t table_format =
        parser->values[EXPORT] ? FORMAT_TEXT : destination_table_format(parser->values[OUTPUT]);
    size_t clock_mode = CLOCKS_AUTO;

    if (!choose(parser, EXPORT, export_format_names, EXPORT_FORMATS, &export_format, error) ||
        !choose(parser, FORMAT, table_format_names, TABLE_FORMATS, &table_format, error) ||
        !choose(parser, CLOCKS, clock_mode_names, CLOCK_MODES, &clock_mode, error))
        return false;
    options->export_format = (enum export_format)export_format;
    options->table_format = (enum table_format)table_format;
    options->loading.clock_mode = (enum clock_mode)clock_mode;

    options->output = option_path(parser->values[OUTPUT]);
    options->weak = parser->values[WEAK] != NULL;
    options->strict = parser->values[STRICT] != NULL;
    char *rest = NULL;
    long threads = parser->values[THREADS] ? strtol(parser->values[THREADS], &rest, 10)
                                           : (long)workers_default();
    if (threads < 1 || threads > WORKERS_MAX || (rest && *rest))
        return fail(error, "--threads needs a number from 1 to %d", WORKERS_MAX);
    options->loading.threads = (unsigned)threads;
    if (parser->values[SIZE] && export_format == EXPORT_PERFETTO)
        return fail(error, "--size is for pictures");
    return !parser->values[SIZE] || read_size(parser->values[SIZE], options, error);
}

/* For the jobs that draw nothing. */
static bool check_view_options(struct options *options, struct error *error) {
    unsigned allowed = options->job == JOB_REPORT ? SELECTS | SHAPES_ROWS : SELECTS;
    const char *task_name = options->job == JOB_REPORT ? "a report"
                            : options->job == JOB_CUT  ? "cut"
                                                       : "this export";
    array_each(option, &options->view_options) {
        /* A report has no lanes to sort, so this can only mean its rows. */
        if (options->job == JOB_REPORT && strcmp(option->command->name, "sort") == 0)
            option->command = command_find("order", error);
        if (!(option->command->flags & allowed) && strcmp(option->command->name, "ascii") != 0)
            return fail(error, "--%s is for %s; %s takes --time, --ranks and the filters",
                        option->command->name,
                        option->command->flags & SHAPES_ROWS ? "reports and charts"
                                                             : "the viewer and its pictures",
                        task_name);
    }
    return true;
}

static bool check_index_options(const struct parser *parser, struct error *error) {
    static const enum own_option unsuited[] = {EXPORT, OUTPUT, SIZE, FORMAT, NO_CACHE, WEAK};
    const struct options *options = parser->options;
    const char *name =
        options->view_options.count > 0 ? options->view_options.items->command->name : NULL;
    for (size_t i = 0; i < COUNT_OF(unsuited); i++)
        name = parser->values[unsuited[i]] ? own_names[unsuited[i]] : name;
    return !name ||
           fail(error, "index takes --beside, --clocks, --threads and --strict, but not --%s",
                name);
}

static bool check_options_suit_job(const struct parser *parser, struct error *error) {
    struct options *options = parser->options;
    if (options->job == JOB_INDEX)
        return check_index_options(parser, error);
    if (options->beside)
        return fail(error, "--beside is for `tview index`");
    enum own_option for_pictures = parser->values[EXPORT] ? EXPORT : SIZE;
    if (options->job == JOB_REPORT && parser->values[for_pictures])
        return fail(error, "--%s is for pictures; a report takes --format",
                    own_names[for_pictures]);
    if (options->job == JOB_CUT && parser->values[for_pictures])
        return fail(error, "--%s is for pictures; cut writes OTF2", own_names[for_pictures]);
    if (options->job != JOB_REPORT && parser->values[FORMAT])
        return fail(error, "--format is for `tview report`");
    if (options->report && !report_check_format(options->report, options->table_format, error))
        return false;
    if (options->job == JOB_CUT && (!options->output || strcmp(options->output, "-") == 0))
        return fail(error, "cut needs a new folder to write to, as in: tview cut -o part TRACE");
    if (options->job == JOB_BROWSE && options->output)
        return fail(error, "-o needs --export, as in: --export png -o FILE");
    if (!destination_check_ending(options, error))
        return false;
    return options_draw(options) || check_view_options(options, error);
}

static bool check_trace_count(const struct options *options, struct error *error) {
    const char *const *traces = options->traces.items;
    bool compares = options->report && options->report->compares;
    if (compares && options->traces.count < 2)
        return fail(error, "%s needs two traces: the one before, and the one after",
                    options->report->name);
    if (options->traces.count > 1 && !compares && !options_draw(options))
        return fail(error, "one trace at a time, but both '%s' and '%s' were named", traces[0],
                    traces[1]);
    return options->traces.count <= 2 ||
           fail(error, "at most two traces, but '%s' is a third; for more, see `report scaling`",
                traces[2]);
}

/* A first word that names no file and is not alone may be meant as a command. */
static bool check_first_trace(const struct parser *parser, struct error *error) {
    static const char *const jobs[] = {"report", "record", "cut", "index", "flags"};
    const char *first = parser->words.items[0];
    if (parser->words.count < 2 || access(first, F_OK) == 0)
        return true;
    if (report_find(first, &(struct error){0}))
        return fail(error, "there is no trace '%s'; did you mean `tview report %s`?", first, first);
    struct suggestion nearest = {.typed = first};
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        suggestion_offer(&nearest, jobs[i]);
    return nearest.distance > SMALLER(strlen(first) / 3, 2) ||
           fail(error, "there is no trace '%s'; did you mean `tview %s`?", first, nearest.best);
}

static bool read_words(const struct parser *parser, struct error *error) {
    struct options *options = parser->options;
    const char *const *words = parser->words.items;
    const char *first = parser->words.count > 0 ? words[0] : "";
    options->job = strcmp(first, "report") == 0  ? JOB_REPORT
                   : strcmp(first, "cut") == 0   ? JOB_CUT
                   : strcmp(first, "index") == 0 ? JOB_INDEX
                   : parser->values[EXPORT]      ? JOB_EXPORT
                                                 : JOB_BROWSE;
    size_t first_trace =
        options->job == JOB_REPORT ? 2 : options->job == JOB_CUT || options->job == JOB_INDEX;
    if (options->job == JOB_REPORT && parser->words.count < 2)
        return fail(error, "which report? `tview --help` lists them");
    if (options->job == JOB_REPORT && !(options->report = report_find(words[1], error)))
        return false;
    if (parser->words.count <= first_trace)
        return fail(error,
                    "which trace? Name its .otf2 file or its folder; `tview --help` has examples");
    if (first_trace == 0 && !check_first_trace(parser, error))
        return false;
    for (size_t word = first_trace; word < parser->words.count; word++)
        array_push(&options->traces, words[word]);
    if (options_ask_for_series(options))
        return series_check_options(options, error) && check_options_suit_job(parser, error);
    return check_trace_count(options, error) && check_options_suit_job(parser, error);
}

/* --help is about the report, if the line names one. */
static bool read_help_words(const struct parser *parser, struct error *error) {
    struct options *options = parser->options;
    const char *const *words = parser->words.items;
    options->job = parser->values[HELP] ? JOB_HELP : JOB_VERSION;
    if (options->job != JOB_HELP || parser->words.count < 2 || strcmp(words[0], "report") != 0)
        return true;
    options->report = report_find(words[1], error);
    return options->report != NULL;
}

bool options_parse(struct options *options, int count, char **arguments, struct error *error) {
    struct parser parser = {.options = options, .next = arguments + 1, .end = arguments + count};
    bool success = true;
    while (success && parser.next < parser.end)
        success = read_argument(&parser, *parser.next++, error);
    if (success && (parser.values[HELP] || parser.values[VERSION]))
        success = read_help_words(&parser, error);
    else
        success = success && read_values(&parser, error) && read_cache_settings(&parser, error) &&
                  read_words(&parser, error) &&
                  regression_read_limit(parser.values[FAIL_IF_SLOWER], options, error);

    array_free(&parser.words);
    return success;
}
