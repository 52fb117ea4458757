/* The line editor behind `:` and `/`, with readline's commonest keys. */
#include "app/state.h"

#include "base/text/text.h"

#include <string.h>

enum { LONGEST_LINE = 2000 };

void prompt_forget_completions(struct prompt *prompt) {
    strings_free(&prompt->completions);
    prompt->next_completion = 0;
}

void prompt_free(struct prompt *prompt) {
    prompt_forget_completions(prompt);
    strings_free(&prompt->history);
    array_free(&prompt->text);
}

void prompt_set_text(struct prompt *prompt, const char *text) {
    buffer_set(&prompt->text, text);
    prompt->point = prompt->text.count;
}

void prompt_open(struct app *app, bool searching, const char *start) {
    app->mode = MODE_PROMPT;
    app->prompt.searching = searching;
    app->prompt.recalled = app->prompt.history.count;
    prompt_set_text(&app->prompt, start);
}

static void replace(struct prompt *prompt, size_t from, size_t to, const char *with) {
    const char *old = buffer_text(&prompt->text);
    char *text = string_format("%.*s%s%s", (int)from, old, with, old + to);
    prompt_set_text(prompt, text);
    prompt->point = from + strlen(with);
    free(text);
}

static size_t previous_character(const struct prompt *prompt) {
    const char *text = buffer_text(&prompt->text);
    size_t previous = 0;
    for (const char *next = text; next < text + prompt->point; text_take(&next))
        previous = (size_t)(next - text);
    return previous;
}

static size_t next_character(const struct prompt *prompt) {
    const char *text = buffer_text(&prompt->text);
    const char *next = text + prompt->point;
    if (*next)
        text_take(&next);
    return (size_t)(next - text);
}

static size_t previous_word(const struct prompt *prompt) {
    size_t start = prompt->point;
    while (start > 0 && prompt->text.items[start - 1] == ' ')
        start--;
    while (start > 0 && prompt->text.items[start - 1] != ' ')
        start--;
    return start;
}

static void recall(struct prompt *prompt, enum direction direction) {
    char sigil = prompt->searching ? '/' : ':';
    for (size_t place = prompt->recalled;
         direction == FORWARD ? ++place < prompt->history.count : place-- > 0;) {
        if (prompt->history.items[place][0] == sigil) {
            prompt->recalled = place;
            prompt_set_text(prompt, prompt->history.items[place] + 1);
            return;
        }
    }
    if (direction == FORWARD) {
        prompt->recalled = prompt->history.count;
        prompt_set_text(prompt, "");
    }
}

static void submit(struct app *app) {
    struct prompt *prompt = &app->prompt;
    const char *text = buffer_text(&prompt->text);
    app->mode = MODE_TIMELINE;
    if (!text[strspn(text, " ")]) {
        if (prompt->searching)
            app->view.search[0] = '\0';
        app_settle(app);
        return;
    }
    char *entry = string_format("%c%s", prompt->searching ? '/' : ':', text);
    char *line = string_format(prompt->searching ? "search \"%s\"" : "%s", text);
    if (prompt->history.count > 0 && strcmp(*array_last(&prompt->history), entry) == 0)
        free(entry);
    else
        array_push(&prompt->history, entry);
    app_run_typed(app, line);
    free(line);
}

static void edit(struct prompt *prompt, const char *key) {
    const char *after_character = key;
    if (*key)
        text_take(&after_character);
    if (text_is_listed(key, "Left Ctrl-B"))
        prompt->point = previous_character(prompt);
    else if (text_is_listed(key, "Right Ctrl-F"))
        prompt->point = next_character(prompt);
    else if (text_is_listed(key, "Home Ctrl-A"))
        prompt->point = 0;
    else if (text_is_listed(key, "End Ctrl-E"))
        prompt->point = prompt->text.count;
    else if (text_is_listed(key, "Up Ctrl-P Down Ctrl-N"))
        recall(prompt, text_is_listed(key, "Up Ctrl-P") ? BACKWARD : FORWARD);
    else if (strcmp(key, "Backspace") == 0)
        replace(prompt, previous_character(prompt), prompt->point, "");
    else if (text_is_listed(key, "Delete Ctrl-D"))
        replace(prompt, prompt->point, next_character(prompt), "");
    else if (text_is_listed(key, "Ctrl-U Ctrl-W"))
        replace(prompt, strcmp(key, "Ctrl-U") == 0 ? 0 : previous_word(prompt), prompt->point, "");
    else if (strcmp(key, "Ctrl-K") == 0)
        replace(prompt, prompt->point, prompt->text.count, "");
    else if (prompt->text.count < LONGEST_LINE && (strcmp(key, "Space") == 0 || !*after_character))
        replace(prompt, prompt->point, prompt->point, *after_character ? " " : key);
}

void prompt_handle(struct app *app, const char *key) {
    if (strcmp(key, "Tab") == 0) {
        prompt_complete(app);
        return;
    }
    prompt_forget_completions(&app->prompt);
    if (strcmp(key, "Enter") == 0)
        submit(app);
    else if (text_is_listed(key, "Escape Ctrl-G") ||
             (strcmp(key, "Backspace") == 0 && app->prompt.text.count == 0))
        app->mode = MODE_TIMELINE;
    else
        edit(&app->prompt, key);
}
