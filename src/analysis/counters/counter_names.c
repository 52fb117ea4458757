#include "analysis/counters/counter_names.h"

#include "base/buffer.h"
#include "base/text/suggest.h"

#include <string.h>
#include <strings.h>

enum likeness { SAME, SAME_IN_ANY_CASE, PART, PART_OF_USAGE, LIKENESSES };
enum { LISTED_NAMES = 5 };

static bool is_like(const struct counter *counter, const char *typed, enum likeness likeness) {
    if (likeness >= PART)
        return *typed && strcasestr(counter->name, typed) &&
               (likeness == PART_OF_USAGE || counter->usage == NO_USAGE);
    return (likeness == SAME ? strcmp : strcasecmp)(counter->name, typed) == 0;
}

/* The counters that match best. The caller frees them. */
static index_array matches_of(const struct definitions *definitions, const char *typed) {
    index_array matches = {0};
    for (enum likeness likeness = SAME; likeness < LIKENESSES && matches.count == 0; likeness++)
        for (uint32_t counter = 0; counter < definitions->counters.count; counter++)
            if (is_like(&definitions->counters.items[counter], typed, likeness))
                array_push(&matches, counter);
    return matches;
}

static void fail_unknown(const struct definitions *definitions, const char *typed,
                         struct error *error) {
    struct suggestion nearest = {.typed = typed};
    array_each(counter, &definitions->counters)
        suggestion_offer(&nearest, counter->name);
    suggestion_fail(&nearest, "counter", error);
}

static void fail_ambiguous(const struct definitions *definitions, const char *typed,
                           const index_array *matches, struct error *error) {
    buffer names = {0};
    for (size_t i = 0; i < SMALLER(matches->count, LISTED_NAMES); i++)
        buffer_format(&names, "%s'%s'", i ? ", " : "",
                      definitions->counters.items[matches->items[i]].name);
    fail(error, "'%s' could be any of %zu counters: %s%s", typed, matches->count,
         buffer_text(&names), matches->count > LISTED_NAMES ? ", ..." : "");
    array_free(&names);
}

/* Returns how many match, and fills `error` unless that is one. */
static size_t find_one(const struct definitions *definitions, const char *typed, uint32_t *counter,
                       struct error *error) {
    index_array matches = matches_of(definitions, typed);
    size_t count = matches.count;
    if (count == 1)
        *counter = matches.items[0];
    else if (count == 0)
        fail_unknown(definitions, typed, error);
    else
        fail_ambiguous(definitions, typed, &matches, error);
    array_free(&matches);
    return count;
}

static char *trimmed(const char *begin, const char *end) {
    while (begin < end && *begin == ' ')
        begin++;
    while (begin < end && end[-1] == ' ')
        end--;
    return string_format("%.*s", (int)(end - begin), begin);
}

/* Replaces the error only where one side is a counter, since the text is then meant as a ratio. */
static bool find_ratio(const struct definitions *definitions, const char *text, const char *slash,
                       uint32_t *counter, uint32_t *divisor, struct error *error) {
    char *left = trimmed(text, slash);
    char *right = trimmed(slash + 1, slash + strlen(slash));
    struct error left_error;
    struct error right_error;
    bool has_left = find_one(definitions, left, counter, &left_error) == 1;
    bool has_right = find_one(definitions, right, divisor, &right_error) == 1;
    if (has_left != has_right && (!*left || !*right))
        fail(error, "'%s' lacks a name: a ratio is NAME/NAME", text);
    else if (has_left != has_right)
        *error = has_left ? right_error : left_error;
    free(left);
    free(right);
    return has_left && has_right;
}

bool counter_names_find(const struct definitions *definitions, const char *text, uint32_t *counter,
                        uint32_t *divisor, struct error *error) {
    *divisor = NONE;
    size_t matches = find_one(definitions, text, counter, error);
    if (matches > 0)
        return matches == 1;
    for (const char *slash = strchr(text, '/'); slash; slash = strchr(slash + 1, '/'))
        if (find_ratio(definitions, text, slash, counter, divisor, error))
            return true;
    return false;
}
