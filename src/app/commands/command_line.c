/* Reads a line as a command. Declared in commands.h. */
#include "app/commands/commands.h"

#include "app/commands/arguments.h"
#include "base/text/suggest.h"
#include "filters/ranks.h"
#include "filters/times.h"
#include "render/charts/chart.h"

#include <ctype.h>
#include <string.h>

/* British spellings, and vi's habit. */
static const char *const aliases[][2] = {
    {"colour", "color"}, {"colours", "colors"}, {"colour-by", "color-by"}, {"q", "quit"}};

const struct command *command_find(const char *name, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (is_word(name, aliases[i][0]))
            name = aliases[i][1];
    for (const struct command *command = commands; command < commands + command_count; command++)
        if (command->name && is_word(name, command->name))
            return command;
    struct suggestion nearest = {.typed = name};
    for (const struct command *command = commands; command < commands + command_count; command++)
        if (command->name)
            suggestion_offer(&nearest, command->name);
    suggestion_fail(&nearest, "command", error);
    return NULL;
}

bool command_parse(const char *line, struct command_line *parsed, struct error *error) {
    line += strspn(line, " \t:");
    size_t name_length = strcspn(line, " \t=");
    char *name = string_part(line, name_length);
    parsed->command = command_find(name, error);
    free(name);

    const char *arguments = line + name_length + strspn(line + name_length, " \t");
    if (*arguments == '=' && !(parsed->command && is_word(parsed->command->name, "bind")))
        arguments += 1 + strspn(arguments + 1, " \t");
    size_t length = strlen(arguments);
    while (length > 0 && isspace((unsigned char)arguments[length - 1]))
        length--;
    bool is_one_value = parsed->command && !strchr(parsed->command->usage, ' ');
    parsed->arguments = is_one_value ? unquoted(arguments, length) : string_part(arguments, length);
    return parsed->command != NULL;
}

bool command_read(const struct command *command, const char *text, struct command_args *args,
                  struct error *error) {
    *args = (struct command_args){
        .text = text, .direction = command->flags & GOES_BACK ? BACKWARD : FORWARD, .error = error};
    if (!*text)
        return !command_needs_argument(command) ||
               fail(error, "%s needs %s", command->name, command->usage);
    switch (command->argument) {
    case TAKES_NOTHING:
        return fail(error, "%s takes no argument", command->name);
    case TAKES_SWITCH:
    case TAKES_CHOICE:
        return find_choice(command->usage, text, &args->choice, error);
    case TAKES_TIME:
        return (strstr(command->usage, "off") && is_word(text, "off")) ||
               check_time_syntax(text, error);
    case TAKES_WINDOW:
        return check_window_syntax(text, error);
    case TAKES_RANKS:
        return parse_ranks(text, &(struct rank_set){0}, error);
    case TAKES_LANES:
        return parse_id_set(NULL, IDS_OF_LANES, text, &(struct id_set){0}, error);
    case TAKES_EXPANSION:
        return parse_expansion(NULL, text, &(struct expansion){0}, error);
    case TAKES_NUMBERS:
        return parse_numbers(text, args->numbers, error);
    case TAKES_VIEW:
        return chart_type_find(text, &(const struct chart_type *){NULL}, error);
    case TAKES_CALL_TEST:
    case TAKES_MESSAGE_TEST:
        return is_word(text, "off") ||
               check_expression_syntax(command->argument == TAKES_CALL_TEST ? ABOUT_CALLS
                                                                            : ABOUT_MESSAGES,
                                       text, error);
    case TAKES_COLUMN:
        return strlen(text) < COLUMN_NAME_SIZE || fail(error, "no column has so long a name");
    case TAKES_TITLE:
        return strlen(text) < PATTERN_SIZE ||
               fail(error, "a title can have %d bytes", PATTERN_SIZE - 1);
    case TAKES_COUNTER:
    case TAKES_PATTERN:
        return command->flags & SELECTS || strlen(text) < PATTERN_SIZE ||
               fail(error, "a pattern can have %d bytes", PATTERN_SIZE - 1);
    default:
        return true;
    }
}

const char *command_words(const struct command *command) {
    switch (command->argument) {
    case TAKES_CHOICE:
    case TAKES_SWITCH:
        return command->usage;
    case TAKES_WINDOW:
        return "init:finalize";
    case TAKES_TIME:
        return "init|finalize";
    case TAKES_EXPANSION:
        return "auto|all|none";
    case TAKES_LANES:
        return "all|none";
    case TAKES_RANKS:
        return "all";
    default:
        return "";
    }
}
