#include "cli/options.h"

#include "base/files/home.h"
#include "base/text/suggest.h"
#include "cli/destination.h"
#include "cli/regression.h"
#include "cli/study.h"
#include "filters/quantity.h"
#include "load/cache/cache.h"

#include <string.h>
#include <unistd.h>

const char *options_value(const struct options *options, const char *command) {
    const char *value = NULL;
    array_each(option, &options->view_options)
        if (strcmp(option->command->name, command) == 0)
            value = option->value;
    return value;
}

static bool add_view_option(struct options *options, struct view_option option,
                            struct error *error) {
    const struct command *command = option.command;
    if (strcmp(command->name, "view") == 0 && strcmp(option.value, scaling_report.name) == 0) {
        options->draws_study = true;
        return true;
    }
    struct error cause;
    if (!command_read(command, option.value, &(struct command_args){0}, &cause))
        return fail(error, "--%s: %s", command->name, cause.message);
    bool is_test = command->argument == TAKES_CALL_TEST || command->argument == TAKES_MESSAGE_TEST;
    if (options_value(options, command->name) &&
        (is_test || strcmp(command->name, "filter-file") == 0))
        return fail(error, "--%s can be given once; join the two%s", command->name,
                    is_test ? " with `and`" : " files");
    array_push(&options->view_options, option);
    return true;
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

static bool read_cache_settings(struct options *options, const struct arguments *given,
                                struct error *error) {
    struct trace_options *loading = &options->loading;
    options->beside = given->values[OPTION_BESIDE] != NULL;
    loading->uses_index_files = !given->values[OPTION_NO_CACHE];
    loading->cache_limit = DEFAULT_CACHE_LIMIT;
    const char *limit = getenv(CACHE_LIMIT_VARIABLE);
    return !limit || !*limit || parse_byte_size(limit, &loading->cache_limit) ||
           fail(error, CACHE_LIMIT_VARIABLE ": '%s' is not a size; write one like 5GiB", limit);
}

static bool read_values(struct options *options, const struct arguments *given,
                        struct error *error) {
    size_t export_format = EXPORT_TXT;
    size_t table_format = given->values[OPTION_EXPORT]
                              ? FORMAT_TEXT
                              : destination_table_format(given->values[OPTION_OUTPUT]);
    size_t clock_mode = CLOCKS_AUTO;

    if (!arguments_choose(given, OPTION_EXPORT, &export_format, error) ||
        !arguments_choose(given, OPTION_FORMAT, &table_format, error) ||
        !arguments_choose(given, OPTION_CLOCKS, &clock_mode, error))
        return false;
    options->export_format = (enum export_format)export_format;
    options->table_format = (enum table_format)table_format;
    options->loading.clock_mode = (enum clock_mode)clock_mode;

    options->output = option_path(given->values[OPTION_OUTPUT]);
    options->weak = given->values[OPTION_WEAK] != NULL;
    options->strict = given->values[OPTION_STRICT] != NULL;
    char *rest = NULL;
    long threads = given->values[OPTION_THREADS] ? strtol(given->values[OPTION_THREADS], &rest, 10)
                                                 : (long)workers_default();
    if (threads < 1 || threads > WORKERS_MAX || (rest && *rest))
        return fail(error, "--threads needs a number from 1 to %d", WORKERS_MAX);
    options->loading.threads = (unsigned)threads;
    return !given->values[OPTION_SIZE] || export_format == EXPORT_PERFETTO ||
           read_size(given->values[OPTION_SIZE], options, error);
}

static bool check_options_suit_job(struct options *options, const struct arguments *given,
                                   struct error *error) {
    if (options->use == FOR_VIEWER && options->output)
        return fail(error, "-o needs --export, as in: --export png -o FILE");
    if (!arguments_suit(given, options->use, error))
        return false;
    if (options->report && !report_check_format(options->report, options->table_format, error))
        return false;
    if (options->use == FOR_CUT && (!options->output || strcmp(options->output, "-") == 0))
        return fail(error, "cut needs a new folder to write to, as in: tview cut -o part TRACE");
    /* A report has no lanes to sort, so this can only mean its rows. */
    array_each(option, &options->view_options)
        if (options->use == FOR_REPORT && strcmp(option->command->name, "sort") == 0)
            option->command = command_find("order", error);
    return destination_check_ending(options, error);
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
static bool check_first_trace(const struct arguments *given, struct error *error) {
    const char *first = given->operands.items[0];
    if (given->operands.count < 2 || access(first, F_OK) == 0)
        return true;
    if (report_find(first, &(struct error){0}))
        return fail(error, "there is no trace '%s'; did you mean `tview report %s`?", first, first);
    struct suggestion nearest = {.typed = first};
    for (const struct use *use = uses; use < uses + use_count; use++)
        if (use->subcommand)
            suggestion_offer(&nearest, use->subcommand);
    return nearest.distance > SMALLER(strlen(first) / 3, 2) ||
           fail(error, "there is no trace '%s'; did you mean `tview %s`?", first, nearest.best);
}

static bool read_words(struct options *options, const struct arguments *given,
                       struct error *error) {
    const char *const *words = given->operands.items;
    const char *first = given->operands.count > 0 ? words[0] : "";
    options->use = strcmp(first, "report") == 0                ? FOR_REPORT
                   : strcmp(first, "cut") == 0                 ? FOR_CUT
                   : strcmp(first, "index") == 0               ? FOR_INDEX
                   : options->export_format == EXPORT_PERFETTO ? FOR_PERFETTO
                   : given->values[OPTION_EXPORT]              ? FOR_PICTURE
                                                               : FOR_VIEWER;
    size_t first_trace =
        options->use == FOR_REPORT ? 2 : options->use == FOR_CUT || options->use == FOR_INDEX;
    if (options->use == FOR_REPORT && given->operands.count < 2)
        return fail(error, "which report? `tview --help` lists them");
    if (options->use == FOR_REPORT && !(options->report = report_find(words[1], error)))
        return false;
    if (given->operands.count <= first_trace)
        return fail(error,
                    "which trace? Name its .otf2 file or its folder; `tview --help` has examples");
    if (first_trace == 0 && !check_first_trace(given, error))
        return false;
    for (size_t word = first_trace; word < given->operands.count; word++)
        array_push(&options->traces, words[word]);
    return options_ask_for_study(options) ? study_check_options(options, error)
                                          : check_trace_count(options, error);
}

/* --help is about the report, if the line names one. */
static bool read_help_words(struct options *options, const struct arguments *given,
                            struct error *error) {
    const char *const *words = given->operands.items;
    options->use = given->values[OPTION_HELP] ? FOR_HELP : FOR_VERSION;
    if (options->use != FOR_HELP || given->operands.count < 2 || strcmp(words[0], "report") != 0)
        return true;
    options->report = report_find(words[1], error);
    return options->report != NULL;
}

bool options_parse(struct options *options, char **words, struct error *error) {
    struct arguments given = {0};
    bool success = arguments_read(&given, words, FOR_TRACES, error);
    array_each(option, &given.view_options)
        success = success && add_view_option(options, *option, error);
    if (success && (given.values[OPTION_HELP] || given.values[OPTION_VERSION]))
        success = read_help_words(options, &given, error);
    else
        success = success && read_values(options, &given, error) &&
                  read_cache_settings(options, &given, error) &&
                  read_words(options, &given, error) &&
                  regression_read_limit(given.values[OPTION_FAIL_IF_SLOWER], options, error) &&
                  check_options_suit_job(options, &given, error);
    arguments_free(&given);
    return success;
}
