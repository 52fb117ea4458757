/* Tab completion at the prompt: first the candidates' common prefix, then each in turn. */
#include "app/state.h"

#include "app/commands/arguments.h"
#include "app/commands/commands.h"
#include "filters/fields.h"

#include <string.h>

enum { MOST_COMPLETIONS = 200 };

static void offer(struct prompt *prompt, size_t start, const char *word, const char *after) {
    const char *text = buffer_text(&prompt->text);
    if (prompt->completions.count < MOST_COMPLETIONS && strlen(word) < PATTERN_SIZE &&
        strncasecmp(word, text + start, strlen(text + start)) == 0)
        array_push(&prompt->completions, string_format("%.*s%s%s", (int)start, text, word, after));
}

static void offer_regions(struct app *app, size_t start) {
    array_each(region, &app_definitions(app)->regions)
        offer(&app->prompt, start, region->short_name, "");
}

static void offer_columns(struct app *app, size_t start) {
    struct table_schema schema =
        app->view.chart.type ? chart_schema(&app->view, app->trace) : (struct table_schema){0};
    for (size_t column = 0; column < schema.column_count; column++)
        offer(&app->prompt, start, schema.columns[column].name, "");
}

/* The last word may be a field, or a region to compare one with. */
static void offer_test_words(struct app *app, enum expression_subject subject) {
    struct prompt *prompt = &app->prompt;
    size_t start = prompt->text.count;
    while (start > 0 && !strchr(" (=", prompt->text.items[start - 1]))
        start--;
    prompt->completion_start = start;
    for (const struct field *field = fields_of(subject); field->name; field++)
        offer(prompt, start, field->name, " ");
    offer(prompt, start, "not", " ");
    if (subject == ABOUT_CALLS && start < prompt->text.count)
        offer_regions(app, start);
}

static void offer_names(struct app *app, enum argument_kind kind, size_t start) {
    if (kind == TAKES_PATTERN)
        offer_regions(app, start);
    if (kind == TAKES_COLUMN)
        offer_columns(app, start);
    if (kind == TAKES_CALL_TEST || kind == TAKES_MESSAGE_TEST)
        offer_test_words(app, kind == TAKES_CALL_TEST ? ABOUT_CALLS : ABOUT_MESSAGES);
    for (size_t i = 0; kind == TAKES_VIEW && i <= chart_type_count; i++)
        offer(&app->prompt, start, i < chart_type_count ? chart_types[i].name : "timeline", "");
    for (size_t i = 0; kind == TAKES_COUNTER && i < app_definitions(app)->counters.count; i++)
        offer(&app->prompt, start, app_definitions(app)->counters.items[i].name, "");
}

static void offer_arguments(struct app *app, size_t start) {
    struct command_line parsed;
    bool known = command_parse(buffer_text(&app->prompt.text), &parsed, &(struct error){0});
    free(parsed.arguments);
    if (!known)
        return;
    string_list words = choices_in(command_words(parsed.command));
    array_each(word, &words)
        offer(&app->prompt, start, *word, "");
    strings_free(&words);
    offer_names(app, parsed.command->argument, start);
}

static void gather(struct app *app) {
    struct prompt *prompt = &app->prompt;
    const char *text = buffer_text(&prompt->text);
    size_t name_length = strcspn(text, " ");
    prompt->completion_start =
        prompt->searching || !text[name_length] ? 0 : name_length + strspn(text + name_length, " ");
    if (prompt->searching) {
        offer_regions(app, 0);
    } else if (text[name_length]) {
        offer_arguments(app, prompt->completion_start);
    } else {
        for (const struct command *command = commands; command < commands + command_count;
             command++)
            if (command->name)
                offer(prompt, 0, command->name, *command->usage ? " " : "");
    }
}

static size_t shared_length(const struct prompt *prompt) {
    const char *first = prompt->completions.items[0];
    size_t length = strlen(first);
    array_each(completion, &prompt->completions)
        while (strncmp(first, *completion, length) != 0 || (first[length] & 0xc0) == 0x80)
            length--;
    return length;
}

void prompt_complete(struct app *app) {
    struct prompt *prompt = &app->prompt;
    if (prompt->completions.count > 0) {
        prompt_set_text(
            prompt,
            prompt->completions.items[prompt->next_completion++ % prompt->completions.count]);
        return;
    }
    gather(app);
    if (prompt->completions.count == 0)
        return;
    size_t length = shared_length(prompt);
    if (length >= prompt->text.count && prompt->completions.count < MOST_COMPLETIONS) {
        char *shared = string_part(prompt->completions.items[0], length);
        prompt_set_text(prompt, shared);
        free(shared);
    }
    if (prompt->completions.count == 1)
        prompt_forget_completions(prompt);
}
