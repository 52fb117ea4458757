#include "app/commands/keys.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "app/state.h"
#include "base/text/suggest.h"
#include "base/text/text.h"

#include <string.h>

/* Leaves out the control keys that the terminal takes, or sends for Tab, Enter and Backspace. */
static const char *const key_names[] = {
    "Left",   "Right",  "Up",     "Down",   "Shift-Left", "Shift-Right", "PageUp",    "PageDown",
    "Home",   "End",    "Enter",  "Escape", "Tab",        "Space",       "Backspace", "Delete",
    "F1",     "F2",     "F3",     "F4",     "F5",         "F6",          "F7",        "F8",
    "F9",     "F10",    "F11",    "F12",    "Ctrl-A",     "Ctrl-B",      "Ctrl-D",    "Ctrl-E",
    "Ctrl-F", "Ctrl-G", "Ctrl-K", "Ctrl-L", "Ctrl-N",     "Ctrl-O",      "Ctrl-P",    "Ctrl-R",
    "Ctrl-T", "Ctrl-U", "Ctrl-V", "Ctrl-W", "Ctrl-X",     "Ctrl-Y",
};

static struct binding *find_binding(const struct app *app, const char *key) {
    array_each(binding, &app->bindings)
        if (strcmp(binding->key, key) == 0)
            return binding;
    return NULL;
}

static void set_binding(struct app *app, const char *key, const char *line) {
    struct binding *binding = find_binding(app, key);
    if (!binding) {
        array_push(&app->bindings, (struct binding){0});
        binding = array_last(&app->bindings);
        snprintf(binding->key, sizeof binding->key, "%s", key);
    }
    free(binding->line);
    binding->line = string_copy(line);
}

void bind_default_keys(struct app *app) {
    for (const struct command *command = commands; command < commands + command_count; command++) {
        char *keys = string_copy(command->name ? command->keys : "");
        char *rest = NULL;
        for (const char *key = strtok_r(keys, " ", &rest); key; key = strtok_r(NULL, " ", &rest))
            set_binding(app, key, command->name);
        free(keys);
    }
    for (const struct chart_type *type = chart_types; type < chart_types + chart_type_count;
         type++) {
        char *line = string_format("view %s", type->name);
        if (type->key)
            set_binding(app, type->key, line);
        free(line);
    }
}

const char *line_of_key(const struct app *app, const char *key) {
    const struct binding *binding = find_binding(app, key);
    return binding ? binding->line : "";
}

const char *key_of_command(const struct app *app, const char *command) {
    array_each(binding, &app->bindings)
        if (is_word(binding->line, command))
            return binding->key;
    return "";
}

const char *short_key_of_command(const struct app *app, const char *command) {
    static const char *const names[][2] = {
        {"Escape", "Esc"}, {"Left", "←"}, {"Right", "→"}, {"Up", "↑"}, {"Down", "↓"}};
    const char *key = key_of_command(app, command);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(key, names[i][0]) == 0)
            return names[i][1];
    return key;
}

/* Returns the key's own spelling, or NULL. */
static const char *find_key(const char *typed, struct error *error) {
    const char *rest = typed;
    if (text_take_printable(&rest) != TEXT_REPLACEMENT && !*rest)
        return typed;
    struct suggestion nearest = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(key_names); i++) {
        if (is_word(typed, key_names[i]))
            return key_names[i];
        suggestion_offer(&nearest, key_names[i]);
    }
    suggestion_fail(&nearest, "key", error);
    return NULL;
}

bool command_bind(struct app *app, const struct command_args *args) {
    size_t length = strcspn(args->text, " \t");
    const char *line = args->text + length + strspn(args->text + length, " \t:");
    if (!*line)
        return fail(args->error, "a key and a command are needed, as in: bind x zoom-in");
    char *typed = unquoted(args->text, length);
    const char *key = *typed ? find_key(typed, args->error) : NULL;
    bool unbinds = is_word(line, "none");
    struct command_line parsed = {0};
    bool success =
        key &&
        (unbinds || (command_parse(line, &parsed, args->error) &&
                     (!*parsed.arguments || command_read(parsed.command, parsed.arguments,
                                                         &(struct command_args){0}, args->error))));
    if (!*typed)
        fail(args->error, "the key is missing");
    if (success)
        set_binding(app, key, unbinds ? "" : line);
    free(parsed.arguments);
    free(typed);
    return success;
}
