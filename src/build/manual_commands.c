/* manual-commands < PAGE: prints the man page with its lists of commands and views made anew from
 * their tables. */
#include "app/commands/commands.h"
#include "render/charts/chart.h"

#include <stdio.h>
#include <string.h>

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

static void print_view(const char *before, const char *name) {
    printf("%s\\fB", before);
    print_escaped(name);
    fputs("\\fR", stdout);
}

static void print_views(void) {
    puts(".RS");
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        fputs(".TP\n", stdout);
        print_escaped(topic_questions[topic]);
        size_t count = 0;
        for (size_t i = 0; i < chart_type_count; i++)
            if (chart_types[i].topic == topic)
                print_view(count++ ? ",\n" : "\n", chart_types[i].name);
        if (topic == topic_of_report(&scaling_report))
            print_view(",\n", scaling_report.name);
        putchar('\n');
    }
    puts(".RE");
}

static const struct block {
    const char *begin_line;
    const char *end_line;
    void (*print)(void);
} blocks[] = {
    {".\\\" Commands begin: `make man` writes them from the table.\n", ".\\\" Commands end.\n",
     print_commands},
    {".\\\" Views begin: `make man` writes them from the table.\n", ".\\\" Views end.\n",
     print_views},
};

int main(void) {
    char line[1024];
    const struct block *open = NULL;
    size_t replaced = 0;
    while (fgets(line, sizeof line, stdin)) {
        if (open && strcmp(line, open->end_line) != 0)
            continue;
        replaced += open != NULL;
        open = NULL;
        fputs(line, stdout);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            open = strcmp(line, blocks[i].begin_line) == 0 ? &blocks[i] : open;
        if (open)
            open->print();
    }
    if (replaced != COUNT_OF(blocks))
        fputs("manual-commands: a list lacks its begin line or its end line\n", stderr);
    return replaced != COUNT_OF(blocks) || fflush(stdout) != 0;
}
