/* The config file: one command to a line. */
#include "app/diff_view.h"
#include "base/text/text_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_CONFIG_MIB = 1, MOST_WARNINGS = 20 };
enum lines { LINES_OF_RUN = 1, LINES_OF_DIFF = 2 };

struct config {
    char *path;
    char *text; /* NULL without a file. */
};

static char *config_path(void) {
    const char *folder = getenv("XDG_CONFIG_HOME");
    if (folder && *folder == '/')
        return string_format("%s/tview/config", folder);
    const char *home = getenv("HOME");
    return string_format("%s/.config/tview/config", home ? home : "");
}

static bool is_colour(const char *word) {
    return strspn(word + 1, "0123456789abcdefABCDEF") == 6 && strchr(" \t\"'", word[7]);
}

/* A word that begins with # starts a comment, unless it is a colour or the key of `bind`. */
static void cut_comment(char *line) {
    const char *key = strncasecmp(line, "bind", 4) == 0 ? line + 4 + strspn(line + 4, " \t") : NULL;
    for (char *hash = line; (hash = strchr(hash, '#')); hash++) {
        if (hash == line || (strchr(" \t", hash[-1]) && hash != key && !is_colour(hash))) {
            *hash = '\0';
            return;
        }
    }
}

static bool check_setting(const struct command_line *parsed, struct error *error) {
    const struct command *command = parsed->command;
    return command_read(command, parsed->arguments, &(struct command_args){0}, error) &&
           (command->flags & (IS_OPTION | IS_SETTING) ||
            fail(error, "%s is an action, not a setting; to give it a key, write: bind KEY %s",
                 command->name, command->name));
}

static void run_line(struct app *app, const char *line, const char *origin, enum lines wanted) {
    struct error error;
    struct command_line parsed;
    bool is_known = command_parse(line, &parsed, &error);
    bool is_wanted = wanted & (is_known && parsed.command->flags & NEEDS_TWO_RUNS ? LINES_OF_DIFF
                                                                                  : LINES_OF_RUN);
    if (is_wanted && is_known && check_setting(&parsed, &error)) {
        bool is_bare_switch = parsed.command->argument == TAKES_SWITCH && !*parsed.arguments;
        app_run_scripted(app, parsed.command, is_bare_switch ? "on" : parsed.arguments, origin,
                         &error);
    } else if (is_wanted) {
        buffer_format(&app->warnings, "%s: %s\n", origin, error.message);
    }
    free(parsed.arguments);
}

static void run_lines(struct app *app, const struct config *config, enum lines wanted) {
    char *copy = string_copy(config->text ? config->text : "");
    char *text = copy;
    size_t warnings = 0;
    for (size_t number = 1; *text && warnings < MOST_WARNINGS; number++) {
        char *line = text_file_take_line(&text);
        line += strspn(line, " \t");
        cut_comment(line);
        if (!*line)
            continue;
        char *origin = string_format("%s:%zu", config->path, number);
        size_t size_before = app->warnings.count;
        run_line(app, line, origin, wanted);
        warnings += app->warnings.count > size_before;
        free(origin);
    }
    if (*text)
        buffer_format(&app->warnings, "%s: too many mistakes; the rest is not read\n",
                      config->path);
    free(copy);
}

static bool read_text(struct config *config, struct error *error) {
    const char *path = config->path;
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR || fail(error, "%s: %s", path, strerror(errno));
    /* A pipe would hold up every start. */
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s: not a file of at most %d MiB", path, LARGEST_CONFIG_MIB);
    config->text = text_file_read(path, LARGEST_CONFIG_MIB, error);
    return config->text != NULL;
}

/* A chart's settings can be checked only together, after the last line. */
static void drop_faulty_chart(struct app *app, const struct config *config) {
    struct error error;
    if (app_check_chart(app, &error) && app_check_subject(app, &error))
        return;
    buffer_format(&app->warnings, "%s: %s\n", config->path, error.message);
    app->view.chart = (struct chart_view){0};
}

static void note_configured(struct app *app) {
    app->configured_view = app->view;
    buffer_clear(&app->style_options);
    app->configured_theme = app->look.theme;
    app->configured_inspecting = app->inspecting;
}

void app_read_config(struct app *first, struct app *second) {
    struct config config = {.path = config_path()};
    struct error error;
    if (!read_text(&config, &error))
        buffer_format(&first->warnings, "%s\n", error.message);
    run_lines(first, &config, second ? LINES_OF_RUN : LINES_OF_RUN | LINES_OF_DIFF);
    /* Each run has its own lanes and marks, so each reads those lines before they are paired. */
    if (second) {
        run_lines(second, &config, LINES_OF_RUN);
        app_start_diff(first, second);
        run_lines(first, &config, LINES_OF_DIFF);
    }
    drop_faulty_chart(app_active(first), &config);
    diff_follow(app_active(first));
    note_configured(first);
    if (second)
        note_configured(second);
    free(config.path);
    free(config.text);
}
