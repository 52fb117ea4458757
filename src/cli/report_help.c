#include "cli/report_help.h"

#include "base/text/text.h"
#include "render/charts/chart.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 80, UNIT_COLUMN = 21, MEANING_COLUMN = 30 };

/* `start` is followed by the text from column `indent`, on a line of its own if it is too wide. */
static void print_item(FILE *out, const char *start, int indent, const char *text) {
    int column = fprintf(out, "%s", start);
    for (const char *rest = text; *rest; column = 0) {
        if (column > 0 && column >= indent) {
            fputc('\n', out);
            column = 0;
        }
        char *line = text_take_line(&rest, WIDTH - indent);
        fprintf(out, "%*s%s\n", indent - column, "", line);
        free(line);
    }
    fputs(*text ? "" : "\n", out);
}

void print_option_help(enum option_id id, int column, FILE *out) {
    const struct option_row *row = &option_table[id];
    const char *space = *row->value ? " " : "";
    char *start = row->letter ? string_format("  -%c%s%s", row->letter, space, row->value)
                              : string_format("  --%s%s%s", row->name, space, row->value);
    print_item(out, start, column, row->summary);
    free(start);
}

/* Columns do not depend on the trace, so an empty one will do. */
static struct table_schema schema_of(const struct report *report, enum group_by group_by) {
    struct definitions definitions = {.ticks_per_second = 1};
    struct index index = {.definitions = &definitions};
    struct trace trace = {.definitions = &definitions, .index = &index};
    struct selection selection = {0};
    return report_schema(
        report,
        &(struct report_request){.trace = &trace, .selection = &selection, .group_by = group_by});
}

static const char *unit_of(const struct table_column *column) {
    static const char *const units[CELL_REAL + 1] = {
        [CELL_BYTES] = "bytes", [CELL_LENGTH] = "seconds",  [CELL_INSTANT] = "seconds",
        [CELL_RATIO] = "ratio", [CELL_SECONDS] = "seconds", [CELL_RATE] = "bytes/s"};
    return units[column->type] ? units[column->type] : "";
}

static bool has_column(const struct table_schema *schema, const char *name) {
    for (size_t i = 0; i < schema->column_count; i++)
        if (strcmp(schema->columns[i].name, name) == 0)
            return true;
    return false;
}

static bool are_alike(const struct report *report, const struct table_column *a,
                      const struct table_column *b) {
    return column_meaning(report, a) == column_meaning(report, b) &&
           strcmp(unit_of(a), unit_of(b)) == 0;
}

/* Prints the columns of `schema` that `known` lacks. Neighbours with one meaning share an item. */
static void print_columns(const struct report *report, const struct table_schema *schema,
                          const struct table_schema *known, int indent, FILE *out) {
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct table_column *column = &schema->columns[i];
        if (has_column(known, column->name))
            continue;
        buffer names = {0};
        buffer_add(&names, column->name);
        while (i + 1 < schema->column_count && are_alike(report, column, &schema->columns[i + 1]))
            buffer_format(&names, " %s", schema->columns[++i].name);
        bool fits = indent + (int)names.count < (*unit_of(column) ? UNIT_COLUMN : MEANING_COLUMN);
        if (!fits)
            print_item(out, "", indent, names.items);
        char *start = string_format("%*s%-*s%s", indent, "", UNIT_COLUMN - indent,
                                    fits ? names.items : "", unit_of(column));
        const char *meaning = column_meaning(report, column);
        print_item(out, start, MEANING_COLUMN, meaning ? meaning : "(not described)");
        free(start);
        array_free(&names);
    }
}

/* Names the plain columns that a split leaves out, or those that it keeps if they are fewer. */
static void describe_difference(const struct table_schema *plain, const struct table_schema *schema,
                                buffer *text) {
    size_t kept = 0;
    for (size_t i = 0; i < plain->column_count; i++)
        kept += has_column(schema, plain->columns[i].name);
    bool names_kept = 2 * kept < plain->column_count;
    if (kept < plain->column_count)
        buffer_add(text, kept == 0    ? ", with only these columns"
                         : names_kept ? "; keeps only"
                                      : "; leaves out");
    for (size_t i = 0; i < plain->column_count; i++)
        if (has_column(schema, plain->columns[i].name) == names_kept)
            buffer_format(text, " %s", plain->columns[i].name);
    if (kept > 0 && kept < schema->column_count)
        buffer_add(text, "; adds");
    buffer_add(text, kept < schema->column_count ? ":" : "");
}

static void print_groupings(const struct report *report, const struct table_schema *plain,
                            FILE *out) {
    fputs(report->groupings ? "\nSplits\n" : "", out);
    for (enum group_by group_by = GROUP_BY_NONE + 1; group_by < GROUPINGS; group_by++) {
        if (!(report->groupings & GROUP_BY_BIT(group_by)))
            continue;
        struct table_schema schema = schema_of(report, group_by);
        buffer text = {0};
        buffer_format(&text, "%s%s", group_by_meanings[group_by],
                      group_by == report->group_by_for_people ? ", as text has it by default" : "");
        describe_difference(plain, &schema, &text);
        char *start = string_format("  --by %s", group_by_names[group_by]);
        print_item(out, start, UNIT_COLUMN, text.items);
        print_columns(report, &schema, plain, 4, out);
        free(start);
        array_free(&text);
    }
}

/* The summaries of the viewer's commands speak of the screen, so those options are worded here. */
static void print_options(const struct report *report, const struct report_words *words,
                          FILE *out) {
    bool follows_calls = words->follows & FOLLOWS_CALL_FILTERS;
    const struct {
        bool applies;
        const char *option;
        const char *meaning;
    } options[] = {
        {words->region != NULL, "--region PATTERN", words->region},
        {report->takes_measure, "--counter NAME[/NAME]", "Only this counter, or the ratio of two"},
        {report->takes_measure, "--measure value|rate", "What min, mean and max are of"},
        {report->takes_threshold, "--threshold SIZE|N%", "Hide smaller rows"},
        {report->takes_bins || report->groupings & GROUP_BY_BIT(GROUP_BY_TIME), "--bins N",
         "Cut the window into N bins of time"},
        {(words->follows & FOLLOWS_TIME) != 0, "--time FROM:TO",
         "Only this window: 1.5s:1.6s, init:finalize"},
        {true, "--ranks LIST", "Only these ranks: 0-3,8"},
        {follows_calls, "--only GLOB, --hide GLOB", "Keep only these regions, or hide them"},
        {follows_calls, "--where TEST", "Keep such calls: 'duration > 1ms'"},
        {follows_calls, "--filter-file FILE", "Apply a Score-P filter file"},
        {(words->follows & FOLLOWS_MESSAGE_FILTER) != 0, "--messages TEST",
         "Keep such messages: 'bytes >= 1MiB'"},
        {true, "--order COLUMN, --top N", "Sort the rows; keep the first N"},
        {true, report->print_dot ? "--format text|csv|json|dot" : "--format text|csv|json",
         option_table[OPTION_FORMAT].summary},
    };
    fputs("\nOptions\n", out);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        char *start = string_format("  %s", options[i].option);
        if (options[i].applies)
            print_item(out, start, MEANING_COLUMN, options[i].meaning);
        free(start);
    }
    print_option_help(OPTION_OUTPUT, MEANING_COLUMN, out);
    if (report->compares)
        print_option_help(OPTION_FAIL_IF_SLOWER, MEANING_COLUMN, out);
    if (report == &scaling_report)
        print_option_help(OPTION_WEAK, MEANING_COLUMN, out);
}

static void print_relatives(const struct report *report, FILE *out) {
    buffer text = {0};
    for (size_t i = 0; i < report_count; i++)
        if (reports[i] != report && topic_of_report(reports[i]) == topic_of_report(report))
            buffer_format(&text, "%s%s", text.count ? ", " : "", reports[i]->name);
    print_item(out, "Related:", (int)strlen("Related: "), buffer_text(&text));
    array_free(&text);
}

void print_report_help(const struct report *report, FILE *out) {
    static const struct report_words no_words = {
        .follows = ~0U, .page = "reports", .row = "(not described)"};
    const struct report_words *words =
        words_of_report(report) ? words_of_report(report) : &no_words;
    fprintf(out, "tview report %s [OPTION...] %s\n\n", report->name,
            report->compares            ? "A B"
            : report == &scaling_report ? "TRACE..."
                                        : "TRACE");
    char *about =
        string_format("%s %s.\nOne row for each %s.", topic_questions[topic_of_report(report)],
                      report->summary, words->row);
    print_item(out, "", 0, about);
    free(about);

    struct table_schema plain = schema_of(report, GROUP_BY_NONE);
    fputs("\nColumns\n", out);
    print_columns(report, &plain, &(struct table_schema){0}, 2, out);
    print_groupings(report, &plain, out);
    print_options(report, words, out);
    fputc('\n', out);
    print_relatives(report, out);
    fprintf(out, "Manual:  docs/%s.md\n", words->page);
}
