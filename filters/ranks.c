#include "filters/ranks.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static void skip_blanks(const char **text) {
    *text += strspn(*text, " \t");
}

static bool take_symbol(const char **text, char symbol) {
    skip_blanks(text);
    if (**text != symbol)
        return false;
    ++*text;
    return true;
}

bool take_unsigned(const char **text, uint32_t *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    unsigned long long value = strtoull(*text, &end, 10);
    if (value >= NONE)
        return false;
    *text = end;
    *number = (uint32_t)value;
    return true;
}

static bool take_number(const char **text, uint32_t *number) {
    skip_blanks(text);
    return take_unsigned(text, number);
}

static bool take_run(const char **text, struct rank_run *run) {
    *run = (struct rank_run){.step = 1};
    if (!take_number(text, &run->first))
        return false;
    run->last = run->first;
    if (!take_symbol(text, '-'))
        return true;
    if (!take_number(text, &run->last))
        run->last = NONE;
    if (take_symbol(text, ':') && !take_number(text, &run->step))
        return false;
    return run->first <= run->last && run->step > 0;
}

bool parse_ranks(const char *text, struct rank_set *set, struct error *error) {
    struct rank_set result = {0};
    const char *rest = strcasecmp(text, "all") == 0 ? NULL : text;
    while (rest) {
        if (result.count == RANK_SET_MAX_RUNS)
            return fail(error, "a list of ranks can have %d parts; use ranges such as 16-63:4",
                        RANK_SET_MAX_RUNS);
        bool valid = take_run(&rest, &result.runs[result.count++]);
        if (valid && take_symbol(&rest, ','))
            continue;
        if (!valid || *rest)
            return fail(error, "'%s' is not a list of ranks; write one like 0-3,8,16-63:4", text);
        rest = NULL;
    }
    *set = result;
    return true;
}

bool check_ranks_exist(const struct rank_set *set, const struct definitions *definitions,
                       struct error *error) {
    for (uint32_t i = 0; i < set->count; i++)
        if (set->runs[i].first >= definitions->ranks.count)
            return fail(error, "there is no rank %u: the last is %zu", set->runs[i].first,
                        definitions->ranks.count - 1);
    return true;
}

static void format_run(const struct rank_run *run, buffer *text) {
    buffer_format(text, "%u", run->first);
    if (run->last == run->first)
        return;
    buffer_add(text, "-");
    if (run->last != NONE)
        buffer_format(text, "%u", run->last);
    if (run->step > 1)
        buffer_format(text, ":%u", run->step);
}

void format_ranks(const struct rank_set *set, buffer *text) {
    if (set->count == 0)
        buffer_add(text, "all");
    for (uint32_t i = 0; i < set->count; i++) {
        buffer_add(text, i ? "," : "");
        format_run(&set->runs[i], text);
    }
}

void format_rank_list(const uint32_t *ranks, size_t count, buffer *text) {
    enum { SHORTEST_STRIDE = 4 };
    for (size_t first = 0, end; first < count; first = end) {
        uint32_t step = first + 1 < count ? ranks[first + 1] - ranks[first] : 1;
        for (end = first + 1; end < count && ranks[end] - ranks[end - 1] == step;)
            end++;
        if (step > 1 && end - first < SHORTEST_STRIDE)
            end = first + 1;
        buffer_add(text, first ? "," : "");
        format_run(&(struct rank_run){ranks[first], ranks[end - 1], step}, text);
    }
}
