/* Each release's viewer commands, which config files use, and the names that reports give as
 * values. They are in tests/releases/VERSION/names, as lines of a kind and a name. */
#include "analysis/waits/waits.h"
#include "app/commands/commands.h"
#include "base/text/text_file.h"
#include "model/anomaly.h"
#include "model/group.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef bool line_test(const char *line);

static size_t check_file(const char *path, const char *kind, line_test *holds) {
    byte_array bytes = file_read(path);
    char *rest = (char *)bytes.items;
    size_t count = 0;
    size_t length = strlen(kind);
    while (*rest) {
        const char *line = text_file_take_line(&rest);
        if (strncmp(line, kind, length) != 0 || line[length] != ' ')
            continue;
        if (!holds(line + length + 1))
            check_failed(__FILE__, __LINE__, "%s: this no longer holds: %s", path, line);
        count++;
    }
    array_free(&bytes);
    return count;
}

static void check_releases(const char *kind, line_test *holds) {
    glob_t files;
    check_equal(glob("tests/releases/[0-9]*/names", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        check(check_file(files.gl_pathv[i], kind, holds) > 0);
    globfree(&files);
}

static bool is_command(const char *line) {
    struct error error;
    struct command_line parsed;
    bool is_valid =
        command_parse(line, &parsed, &error) &&
        command_read(parsed.command, parsed.arguments, &(struct command_args){0}, &error);
    free(parsed.arguments);
    return is_valid;
}

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static bool is_pattern(const char *name) {
    return is_among(name, wait_pattern_names, WAIT_PATTERNS);
}

static bool is_group(const char *name) {
    return is_among(name, group_names, GROUP_COUNT);
}

static bool is_anomaly(const char *name) {
    for (size_t kind = 0; kind < ANOMALY_KINDS; kind++)
        if (strcmp(name, anomaly_types[kind].name) == 0)
            return true;
    return false;
}

TEST(commands_still_take_their_arguments) {
    check_releases("command", is_command);
}

TEST(patterns_groups_and_anomalies_keep_their_names) {
    check_releases("pattern", is_pattern);
    check_releases("group", is_group);
    check_releases("anomaly", is_anomaly);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_still_take_their_arguments),
        cmocka_unit_test(patterns_groups_and_anomalies_keep_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
