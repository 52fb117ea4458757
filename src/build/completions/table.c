/* completion-table: prints what the shells' completions offer, fit to stand in single quotes.
 *
 * A row is a place, a word and a summary, with tabs between. A place is `first`, `reports`, the job
 * that has the option (`browse`, `report`...), or an option that takes a value. Such an option has
 * at least one row, if only with an empty word or with @file. */
#include "analysis/report.h"
#include "app/commands/commands.h"
#include "cli/option_names.h"
#include "cli/options.h"
#include "render/charts/chart.h"

#include <string.h>

static void print_row(const char *place, const char *word, const char *summary) {
    printf("%s\t%s\t", place, word);
    for (; *summary; summary++) {
        if (*summary == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*summary);
    }
    putchar('\n');
}

static void print_words(const char *place, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        print_row(place, words[i], "");
}

static char *with_dashes(const char *name) {
    return string_format("--%s", name + strspn(name, "-"));
}

static void print_any_value(const char *option) {
    bool is_path = strcmp(option, "--output") == 0 || strcmp(option, "--filter-file") == 0;
    print_row(option, is_path ? "@file" : "", "");
}

static void print_options(const char *job, const struct option_names *options) {
    for (size_t i = 0; i < options->count; i++) {
        char *option = with_dashes(options->names[i]);
        print_row(job, option, "");
        if (i < options->with_value)
            print_any_value(option);
        free(option);
    }
}

static void print_choices(const char *option, const char *usage) {
    char *choices = string_copy(usage);
    char *rest = NULL;
    for (char *word = strtok_r(choices, "[|]", &rest); word; word = strtok_r(NULL, "[|]", &rest))
        print_row(option, word, "");
    free(choices);
}

static void print_command(const struct command *command) {
    char *option = with_dashes(command->name);
    print_row("browse", option, command->summary);
    if (command->flags & (SELECTS | SHAPES_ROWS))
        print_row("report", option, command->summary);
    if (command->flags & SELECTS)
        print_row("cut", option, command->summary);
    if (command->argument == TAKES_CHOICE || command->argument == TAKES_EXPANSION)
        print_choices(option, command_words(command));
    else if (command->argument != TAKES_SWITCH)
        print_any_value(option);
    free(option);
}

static void print_reports_and_views(void) {
    for (size_t i = 0; i < report_count; i++)
        print_row("reports", reports[i]->name, reports[i]->summary);
    print_row("--view", "timeline", "");
    print_row("--view", scaling_report.name, scaling_report.summary);
    for (const struct chart_type *type = chart_types; type < chart_types + chart_type_count; type++)
        print_row("--view", type->name, chart_summary(type));
}

int main(void) {
    static const char *const jobs[] = {"browse", "report", "cut", "index"};
    print_row("first", "report", "Print a report");
    print_row("first", "cut", "Write a part as a new trace");
    print_row("first", "index", "Index a trace ahead");
    print_row("first", "record", "Trace a program");
    print_row("first", "flags", "Print what to compile and link with");
    print_reports_and_views();

    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        print_options(jobs[i], &own_option_names);
    print_options("record", &record_option_names);
    print_options("flags", &flags_option_names);
    for (const struct command *command = commands; command < commands + command_count; command++)
        if (command->flags & IS_OPTION)
            print_command(command);
    print_row("-o", "@file", "");
    print_words("--export", export_format_names, EXPORT_FORMATS);
    print_words("--format", table_format_names, TABLE_FORMATS);
    print_words("--clocks", clock_mode_names, CLOCK_MODES);
    return fflush(stdout) != 0;
}
