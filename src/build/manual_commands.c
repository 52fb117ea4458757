/* manual-commands < PAGE: prints the man page with its list of commands made anew from the table.
 */
#include "app/commands/commands.h"

#include <stdio.h>
#include <string.h>

static const char begin_line[] = ".\\\" Commands begin: `make man` writes them from the table.\n";
static const char end_line[] = ".\\\" Commands end.\n";

static void print_escaped(const char *text) {
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
    }
}

static void print_command(const struct command *command) {
    fputs(".TP\n\\fB", stdout);
    print_escaped(command->name);
    fputs(*command->usage ? "\\fR \\fI" : "", stdout);
    print_escaped(command->usage);
    fputs("\\fR\n", stdout);
    print_escaped(command->summary);
    fputs(".\n", stdout);
    if (*command->keys) {
        fputs(strchr(command->keys, ' ') ? "Keys: \\fB" : "Key: \\fB", stdout);
        print_escaped(command->keys);
        fputs("\\fR\n", stdout);
    }
    if (command->flags & IS_OPTION) {
        fputs("Option: \\fB\\-\\-", stdout);
        print_escaped(command->name);
        fputs("\\fR\n", stdout);
    }
}

static void print_commands(void) {
    for (const struct command *command = commands; command < commands + command_count; command++) {
        if (command->name)
            print_command(command);
        else
            printf(".SS %s\n", command->summary);
    }
}

int main(void) {
    char line[1024];
    bool in_list = false;
    bool found = false;
    while (fgets(line, sizeof line, stdin)) {
        in_list &= strcmp(line, end_line) != 0;
        if (!in_list)
            fputs(line, stdout);
        if (strcmp(line, begin_line) == 0) {
            print_commands();
            in_list = found = true;
        }
    }
    return !found || in_list || fflush(stdout) != 0;
}
