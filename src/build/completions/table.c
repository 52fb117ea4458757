/* completion-table: prints what the shells' completions offer, fit to stand in single quotes.
 *
 * A row is a place, a word and a summary, with tabs between. A place is `first`, `reports`, the job
 * that has the option (`browse`, `report`...), or an option that takes a value. Such an option has
 * at least one row, if only with an empty word or with @file. */
#include "analysis/report.h"
#include "cli/option_table.h"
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

static void print_choices(const char *option, const char *usage) {
    char *choices = string_copy(usage);
    char *rest = NULL;
    for (char *word = strtok_r(choices, "[|]", &rest); word; word = strtok_r(NULL, "[|]", &rest))
        print_row(option, word, "");
    free(choices);
}

static void print_values(const char *option, const struct option_row *row) {
    const struct command *command = row->command;
    bool is_path = strncmp(row->value, "FILE", 4) == 0 || strcmp(row->value, "FOLDER") == 0;
    for (size_t i = 0; i < row->choice_count; i++)
        print_row(option, row->choices[i], "");
    if (command && (command->argument == TAKES_CHOICE || command->argument == TAKES_EXPANSION))
        print_choices(option, command_words(command));
    else if (*row->value && !(command && command->argument == TAKES_SWITCH))
        print_row(option, is_path ? "@file" : "", "");
}

/* The options that a place has; or, without one, their values. */
static void print_options(const char *place, unsigned wanted) {
    option_rows rows = options_for(wanted);
    array_each(row, &rows) {
        char *option = string_format("--%s", row->name);
        if (place)
            print_row(place, option, row->summary);
        else
            print_values(option, row);
        if (!place && row->letter)
            print_values((char[]){'-', row->letter, '\0'}, row);
        free(option);
    }
    array_free(&rows);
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
    print_reports_and_views();
    print_options("browse", FOR_NO_SUBCOMMAND);
    for (const struct use *use = uses; use < uses + use_count; use++) {
        if (use->subcommand) {
            print_row("first", use->subcommand, use->summary);
            print_options(use->subcommand, use->bit);
        }
    }
    print_options(NULL, ~0U);
    return fflush(stdout) != 0;
}
