#include "cli/option_table.h"

#include "app/app.h"
#include "base/text/suggest.h"

#include <string.h>

#define TAKES_SELECTION "takes --time, --ranks and the filters"

const struct use uses[] = {
    {FOR_VIEWER, "the viewer", "", NULL, NULL},
    {FOR_PICTURE, "pictures", "", NULL, NULL},
    {FOR_PERFETTO, "Perfetto", "; this export " TAKES_SELECTION, NULL, NULL},
    {FOR_REPORT, "`tview report`", "; a report takes --format, --time, --ranks and the filters",
     "report", "Print a report"},
    {FOR_CUT, "`tview cut`", "; cut " TAKES_SELECTION, "cut", "Write a part as a new trace"},
    {FOR_INDEX, "`tview index`", "; index takes --beside, --clocks, --threads and --strict",
     "index", "Index a trace ahead"},
    {FOR_RECORD, "`tview record`", "", "record", "Trace a program"},
    {FOR_FLAGS, "`tview flags`", "", "flags", "Print what to compile and link with"},
};
const size_t use_count = COUNT_OF(uses);

#define ROW(option, shown, suited, text)                                                           \
    .name = (option), .value = (shown), .uses = (suited), .summary = (text)
#define CHOICES(names) .choices = (names), .choice_count = COUNT_OF(names)

const struct option_row option_table[OPTION_IDS] = {
    [OPTION_EXPORT] = {ROW("export", "FORMAT", FOR_PICTURE | FOR_PERFETTO,
                           "Save a picture, or a trace for Perfetto"),
                       CHOICES(export_format_names)},
    [OPTION_OUTPUT] = {ROW("output", "FILE", FOR_PICTURE | FOR_PERFETTO | FOR_REPORT | FOR_CUT,
                           "Write there, and not to standard output"),
                       .letter = 'o'},
    [OPTION_SIZE] = {ROW("size", "WxH", FOR_VIEWER | FOR_PICTURE, "The size of the picture")},
    [OPTION_FORMAT] = {ROW("format", "FORMAT", FOR_REPORT,
                           "CSV and JSON have all rows and columns"),
                       CHOICES(table_format_names)},
    [OPTION_THREADS] = {ROW("threads", "N", FOR_TRACES, "Use this many worker threads")},
    [OPTION_CLOCKS] = {ROW("clocks", "MODE", FOR_TRACES, "Correct clocks that disagree, or not"),
                       CHOICES(clock_mode_names)},
    [OPTION_FAIL_IF_SLOWER] = {ROW("fail-if-slower", "N%", FOR_REPORT,
                                   "Exit with 4 if B takes that much longer than A")},
    [OPTION_NO_CACHE] = {ROW("no-cache", "", FOR_TRACES & ~FOR_INDEX,
                             "Neither read nor write an index file")},
    [OPTION_BESIDE] = {ROW("beside", "", FOR_INDEX, "Put the index file beside the trace")},
    [OPTION_STRICT] = {ROW("strict", "", FOR_TRACES, "Exit with 3 if the trace is damaged")},
    [OPTION_WEAK] = {ROW("weak", "", FOR_PICTURE | FOR_REPORT, "The problem grows with the ranks")},

    [OPTION_FOLDER] = {ROW("output", "FOLDER", FOR_RECORD,
                           "A folder that is new or empty; by default run-DATE-TIME"),
                       .letter = 'o'},
    [OPTION_MAX_SIZE] = {ROW("max-size", "SIZE", FOR_RECORD,
                             "Stop recording at this size, such as 2GiB")},
    [OPTION_SAMPLE] = {ROW("sample", "HZ", FOR_RECORD,
                           "Record each thread's call stack this many times a second")},
    [OPTION_RECORD_FILTER] = {ROW("filter-file", "FILE", FOR_RECORD,
                                  "Leave out the functions that this Score-P filter excludes")},
    [OPTION_DATAFLOW_STACK] = {ROW("dataflow-stack", "", FOR_RECORD,
                                   "Count data flow through the stack too")},

    [OPTION_FUNCTIONS] = {ROW("functions", "", FOR_FLAGS, "Also record every function")},
    [OPTION_DATAFLOW] = {ROW("dataflow", "", FOR_FLAGS,
                             "Also record which function feeds which; needs gcc")},
    [OPTION_LIBS] = {ROW("libs", "", FOR_FLAGS, "Print the linker's flags, not the compiler's")},

    [OPTION_HELP] = {ROW("help", "", FOR_TRACES | FOR_RECORD | FOR_FLAGS,
                         "Print a summary of usage"),
                     .letter = 'h'},
    [OPTION_VERSION] = {ROW("version", "", FOR_TRACES, "Print the version")},
};

static struct option_row row_of_command(const struct command *command) {
    /* A report takes --sort for --order, and --ascii also applies to text and messages. */
    bool selects = command->flags & SELECTS || strcmp(command->name, "ascii") == 0;
    bool shapes = command->flags & SHAPES_ROWS || strcmp(command->name, "sort") == 0;
    unsigned suited = selects  ? FOR_TRACES & ~FOR_INDEX
                      : shapes ? FOR_VIEWER | FOR_PICTURE | FOR_REPORT
                               : FOR_VIEWER | FOR_PICTURE;
    return (struct option_row){ROW(command->name, command->usage, suited, command->summary),
                               .command = command};
}

option_rows options_for(unsigned wanted) {
    option_rows rows = {0};
    for (size_t id = 0; id < OPTION_IDS; id++)
        if (option_table[id].uses & wanted)
            array_push(&rows, option_table[id]);
    for (const struct command *command = commands; command < commands + command_count; command++)
        if (command->flags & IS_OPTION && row_of_command(command).uses & wanted)
            array_push(&rows, row_of_command(command));
    return rows;
}

struct parser {
    struct arguments *arguments;
    char **next;
    unsigned wanted;
    struct error *error;
};

static bool fail_unknown(const struct parser *parser, const char *dashes, const char *name) {
    struct suggestion nearest = {.typed = name};
    option_rows rows = options_for(parser->wanted);
    array_each(row, &rows)
        suggestion_offer(&nearest, row->name);
    array_free(&rows);
    return fail(parser->error, "unknown option %s%s; did you mean --%s?", dashes, name,
                nearest.best);
}

static bool is_next_word(const struct parser *parser, const char *word) {
    return *parser->next && strcmp(*parser->next, word) == 0;
}

/* In these functions, `value` starts as what follows the name in the option's own word, or NULL. */
static bool take_value(struct parser *parser, const char *name, const char **value) {
    if (!*value && *parser->next && !(parser->wanted == FOR_RECORD && is_next_word(parser, "--")))
        *value = *parser->next++;
    return (*value && **value) || fail(parser->error, "--%s needs a value", name);
}

static bool read_table_option(struct parser *parser, size_t id, const char *value) {
    const struct option_row *row = &option_table[id];
    parser->arguments->values[id] = *row->value ? value : "";
    if (*row->value)
        return take_value(parser, row->name, &parser->arguments->values[id]);
    return !value || fail(parser->error, "--%s takes no value", row->name);
}

static bool read_named_option(struct parser *parser, const char *name, const char *value) {
    for (size_t id = 0; id < OPTION_IDS; id++)
        if (option_table[id].uses & parser->wanted && strcasecmp(name, option_table[id].name) == 0)
            return read_table_option(parser, id, value);
    const struct command *command = command_find(name, parser->error);
    if (!command || !(command->flags & IS_OPTION) || parser->wanted != FOR_TRACES)
        return fail_unknown(parser, "--", name);
    if (command->argument == TAKES_SWITCH && !value && !is_next_word(parser, "on") &&
        !is_next_word(parser, "off"))
        value = "on";
    if (!take_value(parser, name, &value))
        return false;
    array_push(&parser->arguments->view_options, (struct view_option){command, value});
    return true;
}

static bool read_option(struct parser *parser, const char *word) {
    if (word[1] == '-') {
        const char *equals = strchr(word, '=');
        char *name = string_part(word + 2, strcspn(word + 2, "="));
        bool success = read_named_option(parser, name, equals ? equals + 1 : NULL);
        free(name);
        return success;
    }
    for (size_t id = 0; id < OPTION_IDS; id++) {
        const struct option_row *row = &option_table[id];
        if (row->uses & parser->wanted && row->letter && row->letter == word[1] &&
            (*row->value || !word[2]))
            return read_table_option(parser, id, word[2] ? word + 2 : NULL);
    }
    return fail_unknown(parser, "-", word + 1);
}

bool arguments_read(struct arguments *arguments, char **words, unsigned wanted,
                    struct error *error) {
    struct parser parser = {arguments, words, wanted, error};
    while (*parser.next && (wanted != FOR_RECORD || **parser.next == '-')) {
        const char *word = *parser.next++;
        if (strcmp(word, "--") == 0)
            break;
        if (*word != '-')
            array_push(&arguments->operands, word);
        else if (!read_option(&parser, word))
            return false;
    }
    arguments->program = parser.next;
    while (*parser.next && wanted != FOR_RECORD)
        array_push(&arguments->operands, *parser.next++);
    return true;
}

void arguments_free(struct arguments *arguments) {
    array_free(&arguments->view_options);
    array_free(&arguments->operands);
}

static bool row_suits(struct option_row row, unsigned use, struct error *error) {
    if (row.uses & use)
        return true;
    buffer suited = {0};
    const char *hint = "";
    for (const struct use *other = uses; other < uses + use_count; other++) {
        const char *joint = row.uses >= 2 * other->bit ? ", " : " and ";
        if (row.uses & other->bit)
            buffer_format(&suited, "%s%s", suited.count ? joint : "", other->noun);
        hint = other->bit == use ? other->hint : hint;
    }
    fail(error, "--%s is for %s%s", row.name, buffer_text(&suited), hint);
    array_free(&suited);
    return false;
}

bool arguments_suit(const struct arguments *arguments, unsigned use, struct error *error) {
    for (size_t id = 0; id < OPTION_IDS; id++)
        if (arguments->values[id] && !row_suits(option_table[id], use, error))
            return false;
    array_each(option, &arguments->view_options)
        if (!row_suits(row_of_command(option->command), use, error))
            return false;
    return true;
}

bool arguments_choose(const struct arguments *arguments, enum option_id id, size_t *chosen,
                      struct error *error) {
    const struct option_row *row = &option_table[id];
    const char *value = arguments->values[id];
    struct error cause;
    return !value || choose_word(value, row->choices, row->choice_count, "value", chosen, &cause) ||
           fail(error, "--%s: %s", row->name, cause.message);
}
