#include "analysis/findings/sources.h"

#include "analysis/profile/path_figures.h"
#include "index/query/sites.h"

enum { MOST_EVENTS_READ = 500000 };

static struct range window_to_read(const struct trace *trace, struct source_question question) {
    const struct tree *tree = index_tree(trace->index, question.lane);
    if (tree->events <= MOST_EVENTS_READ)
        return question.window;
    ticks reach = (ticks)((double)range_length(tree_range(tree)) / (double)tree->events *
                          MOST_EVENTS_READ / 2);
    struct range near = {question.moment - SMALLER(reach, question.moment),
                         question.moment + SMALLER(reach, UINT64_MAX - question.moment)};
    return range_within(near, question.window);
}

static struct code_stretch stretch_in_excess(const struct trace *trace,
                                             struct source_question question) {
    struct range window = window_to_read(trace, question);
    struct query *query = query_open(trace->index, NULL);
    uint32_t other = question.other_lane == question.lane ? NONE : question.other_lane;
    struct code_stretch found =
        code_stretch_in_excess(query, question.path, question.lane, window, other, window);
    query_close(query);
    return found;
}

static void say_call(const struct trace *trace, const char *joint, struct sited_call call,
                     buffer *words) {
    buffer_format(words, "%s %s", joint, trace->definitions->regions.items[call.region].name);
    say_site(call.site, words);
}

void find_source(const struct trace *trace, struct source_question question, buffer *line,
                 buffer *words) {
    struct code_stretch stretch = {0};
    if (question.lane != NONE && has_call_sites(trace->archive))
        stretch = stretch_in_excess(trace, question);
    if (stretch.own.id) {
        say_site_line(stretch.own, line);
        buffer_add(words, ", called");
        say_site(stretch.own, words);
        return;
    }
    const struct region *region =
        question.path == PATH_ROOT ? NULL : region_of_path(trace, question.path);
    if (region && *region->file && region->line > 0) {
        buffer_format(line, "%s:%u", region->file, region->line);
        buffer_format(words, " (%s)", buffer_text(line));
    } else {
        say_site_line(stretch.next.site, line);
    }
    if (stretch.next.site.id && stretch.previous.site.id)
        say_call(trace, ", between", stretch.previous, words);
    if (stretch.next.site.id)
        say_call(trace, stretch.previous.site.id ? " and" : ", before", stretch.next, words);
}
