/* The config file: one command to a line. */
#include "app/state.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_CONFIG = 1 << 20, MOST_WARNINGS = 20 };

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

static void run_lines(struct app *app, const char *path, char *text) {
    /* Text pasted from a web page often has no-break spaces. */
    for (char *space = text; (space = strstr(space, "\xc2\xa0"));)
        space[0] = space[1] = ' ';
    size_t warnings = 0;
    for (size_t number = 1; *text && warnings < MOST_WARNINGS; number++) {
        char *line = text + strspn(text, " \t");
        char *end = line + strcspn(line, "\r\n");
        text = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        cut_comment(line);
        if (!*line)
            continue;
        char *origin = string_format("%s:%zu", path, number);
        size_t size_before = app->warnings.count;
        app_run_config_line(app, line, origin);
        warnings += app->warnings.count > size_before;
        free(origin);
    }
    if (*text)
        buffer_format(&app->warnings, "%s: too many mistakes; the rest is not read\n", path);
}

/* Returns NULL, or why the file cannot be used. */
static const char *run_file(struct app *app, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ? NULL : strerror(errno);
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST_CONFIG)
        return "not a file of at most 1 MiB";
    FILE *file = fopen(path, "re");
    if (!file)
        return strerror(errno);
    char *text = memory_new((size_t)status.st_size + 1, 1);
    size_t size = fread(text, 1, (size_t)status.st_size, file);
    fclose(file);
    bool is_text = strlen(text) == size;
    if (is_text)
        run_lines(app, path, text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
    free(text);
    return is_text ? NULL : "not UTF-8 text; save it as that, not as UTF-16";
}

void app_read_config(struct app *app) {
    char *path = config_path();
    const char *fault = run_file(app, path);
    if (fault)
        buffer_format(&app->warnings, "%s: %s\n", path, fault);
    app->configured_view = app->view;
    buffer_clear(&app->style_options);
    app->configured_theme = app->look.theme;
    app->configured_inspecting = app->inspecting;
    free(path);
}
