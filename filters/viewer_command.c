#include "filters/viewer_command.h"

#include "base/text/shell.h"
#include "filters/ranks.h"
#include "filters/times.h"

#include <string.h>

static struct short_text time_text(const struct trace *trace, ticks time) {
    return exact_time(trace, LARGER(time, trace_range(trace).begin));
}

void add_option_or_off(buffer *words, const char *name, const char *value) {
    add_shell_option(words, name, *value ? value : "off");
}

void add_time_option(buffer *words, const char *name, const struct trace *trace, ticks time) {
    add_shell_option(words, name, time_text(trace, time).text);
}

void add_window_option(buffer *words, const struct trace *trace, struct range window) {
    buffer_format(words, " --time %s:%s", time_text(trace, window.begin).text,
                  time_text(trace, window.end).text);
}

void format_lane(const struct definitions *definitions, uint32_t lane, buffer *text) {
    uint32_t within = lane - definitions->ranks.items[rank_of(definitions, lane)].first_lane;
    buffer_format(text, "%u", rank_of(definitions, lane));
    if (within > 0)
        buffer_format(text, ".%u", within);
}

void viewer_command_set_raw_clocks(struct viewer_command *command) {
    add_shell_option(&command->words[SETTING_CLOCKS], "clocks", "raw");
}

void viewer_command_set_ranks(struct viewer_command *command, const struct rank_set *ranks) {
    buffer list = {0};
    format_ranks(ranks, &list);
    add_shell_option(&command->words[SETTING_RANKS], "ranks", buffer_text(&list));
    array_free(&list);
}

/* Globs add up, so any that the base has are taken away first. */
static void add_globs(buffer *words, const char *name, const char *globs, const char *base) {
    if (strcmp(globs, base) == 0)
        return;
    if (*base)
        add_shell_option(words, name, "off");
    for (const char *end; (end = strchr(globs, '\n')); globs = end + 1) {
        char *glob = string_part(globs, (size_t)(end - globs));
        add_shell_option(words, name, glob);
        free(glob);
    }
}

void viewer_command_set_filters(struct viewer_command *command, const struct filter_text *filters,
                                const struct filter_text *base) {
    buffer *words = &command->words[SETTING_FILTERS];
    add_globs(words, "only", filters->only, base ? base->only : "");
    add_globs(words, "hide", filters->hide, base ? base->hide : "");
    if (strcmp(filters->where, base ? base->where : "") != 0)
        add_option_or_off(words, "where", filters->where);
    if (strcmp(filters->messages, base ? base->messages : "") != 0)
        add_option_or_off(words, "messages", filters->messages);
    if (strcmp(filters->file, base ? base->file : "") != 0) {
        char *absolute = realpath(filters->file, NULL);
        add_option_or_off(words, "filter-file", absolute ? absolute : filters->file);
        free(absolute);
    }
}

void viewer_command_set_cursor(struct viewer_command *command, const struct trace *trace,
                               ticks time, uint32_t lane) {
    add_time_option(&command->words[SETTING_GOTO], "goto", trace, time);
    buffer_add(&command->words[SETTING_LANE], " --rank ");
    format_lane(trace->definitions, lane, &command->words[SETTING_LANE]);
}

void viewer_command_add_trace(struct viewer_command *command, const char *path) {
    buffer_add(&command->words[SETTING_TRACES], *path == '-' ? " ./" : " ");
    add_shell_word(&command->words[SETTING_TRACES], path);
}

void viewer_command_finish(struct viewer_command *command, buffer *line) {
    buffer_add(line, "tview");
    for (size_t setting = 0; setting < SETTINGS; setting++)
        buffer_add(line, buffer_text(&command->words[setting]));
    viewer_command_free(command);
}

void viewer_command_free(struct viewer_command *command) {
    for (size_t setting = 0; setting < SETTINGS; setting++)
        array_free(&command->words[setting]);
}
