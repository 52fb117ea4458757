#include "filters/search.h"

#include "base/text/suggest.h"
#include "filters/glob.h"

#include <ctype.h>
#include <fnmatch.h>
#include <regex.h>
#include <string.h>

enum reading { AS_NAME, AS_PART, AS_GLOB, AS_EXPRESSION, READINGS };
enum { MOST_OPTIONAL_PARTS = 16, LONGEST_EXPRESSION = 1023 };

struct pattern {
    const char *text;
    bool any_case;
    bool is_expression;
    regex_t expression;
};

static bool has_capital(const char *text) {
    for (; *text; text++)
        if (isupper((unsigned char)*text))
            return true;
    return false;
}

static bool matches_name(const struct pattern *pattern, enum reading reading, const char *name) {
    switch (reading) {
    case AS_NAME:
        return strcmp(name, pattern->text) == 0;
    case AS_PART:
        return (pattern->any_case ? strcasestr(name, pattern->text)
                                  : strstr(name, pattern->text)) != NULL;
    case AS_GLOB:
        return fnmatch(pattern->text, name, pattern->any_case ? FNM_CASEFOLD : 0) == 0;
    default:
        return pattern->is_expression && regexec(&pattern->expression, name, 0, NULL, 0) == 0;
    }
}

static void start(const struct definitions *definitions, struct region_matches *matches) {
    bool *holds = memory_new(definitions->regions.count, sizeof *holds);
    *matches = (struct region_matches){.set.holds = holds, .holds = holds};
}

static void add(struct region_matches *matches, uint32_t region) {
    matches->holds[region] = true;
    matches->set.mask |= region_bit(region);
    matches->count++;
}

static bool has_counts_or_references(const char *text) {
    for (const char *next = text; *next; next++)
        if ((*next == '{' || *next == '\\') && (isdigit((unsigned char)next[1]) || next[1] == ','))
            return true;
    return false;
}

static bool is_one_of(const char *characters, char character) {
    return character && strchr(characters, character);
}

static bool is_anchor(char before, char character) {
    if (before == '\\' && is_one_of("bB<>`'", character))
        return true;
    return character == '$' || (character == '^' && before != '[');
}

static bool ends_empty_choice(char before, char character) {
    return is_one_of("(|", before) && is_one_of("|)", character);
}

/* regcomp copies all that a + repeats, and takes time exponential in the parts that can match
 * nothing. With anchors in a repeated group, a dozen characters are enough to hang it. */
static bool is_too_intricate(const char *text) {
    unsigned parts = 0;
    bool has_group = false;
    bool has_anchor_in_group = false;
    char before = '\0';
    for (const char *next = text; *next && parts <= MOST_OPTIONAL_PARTS; before = *next++) {
        bool repeats_group = is_one_of(")*?+", before) && is_one_of("*+", *next);
        if (repeats_group && has_anchor_in_group)
            return true;
        if (repeats_group)
            parts = 2 * parts + 1;
        else if (is_anchor(before, *next) || ends_empty_choice(before, *next) ||
                 is_one_of("*?", *next))
            parts++;
        has_group |= *next == '(';
        has_anchor_in_group |= has_group && is_anchor(before, *next);
    }
    return parts > MOST_OPTIONAL_PARTS || strlen(text) > LONGEST_EXPRESSION;
}

/* Why the text is not tried as a regular expression, or NULL. */
static const char *objection_to(const char *text) {
    if (has_counts_or_references(text))
        return "{N} and back references are not supported";
    return is_too_intricate(text) ? "too intricate for a regex" : NULL;
}

/* A search for what the screen shows must find it, though the whole name has more in between. */
static bool matches_region(const struct pattern *pattern, enum reading reading,
                           const struct region *region) {
    return matches_name(pattern, reading, region->name) ||
           (reading == AS_PART && matches_name(pattern, AS_NAME, region->short_name));
}

static void add_matches(const struct definitions *definitions, const struct pattern *pattern,
                        enum reading first, struct region_matches *matches) {
    const struct region *regions = definitions->regions.items;
    for (enum reading reading = first; reading < READINGS && matches->count == 0; reading++)
        for (uint32_t region = 0; region < definitions->regions.count; region++)
            if (matches_region(pattern, reading, &regions[region]))
                add(matches, region);
    if (matches->count > 0)
        return;
    char *glob = glob_for_label(pattern->text);
    for (uint32_t region = 0; region < definitions->regions.count; region++)
        if (matches_name(pattern, AS_PART, regions[region].short_name) ||
            matches_name(pattern, AS_GLOB, regions[region].short_name) ||
            region_has_label(&regions[region], pattern->text, glob))
            add(matches, region);
    free(glob);
}

static bool match(const struct definitions *definitions, const char *text, enum reading first,
                  struct region_matches *matches, struct error *error) {
    start(definitions, matches);
    struct pattern pattern = {.text = text, .any_case = !has_capital(text)};
    int flags = REG_EXTENDED | REG_NOSUB | (pattern.any_case ? REG_ICASE : 0);
    const char *objection = objection_to(text);
    pattern.is_expression = !objection && regcomp(&pattern.expression, text, flags) == 0;
    add_matches(definitions, &pattern, first, matches);
    if (pattern.is_expression)
        regfree(&pattern.expression);
    if (matches->count > 0)
        return true;
    if (objection)
        return fail(error, "no region matches '%.200s'; %s", text, objection);
    struct suggestion nearest = {.typed = text, .best = NULL};
    array_each(region, &definitions->regions)
        suggestion_offer(&nearest, region->short_name);
    return fail(error, "no region matches '%s'; the nearest is '%.80s'", text, nearest.best);
}

bool match_regions(const struct definitions *definitions, const char *pattern,
                   struct region_matches *matches, struct error *error) {
    return match(definitions, pattern, AS_PART, matches, error);
}

bool match_named_regions(const struct definitions *definitions, const char *pattern,
                         struct region_matches *matches, struct error *error) {
    return match(definitions, pattern, AS_NAME, matches, error);
}

void match_group(const struct definitions *definitions, enum group group,
                 struct region_matches *matches) {
    start(definitions, matches);
    for (uint32_t region = 0; region < definitions->regions.count; region++)
        if (definitions->regions.items[region].group == group)
            add(matches, region);
}

void match_one_region(const struct definitions *definitions, uint32_t region,
                      struct region_matches *matches) {
    start(definitions, matches);
    add(matches, region);
}

void matches_free(struct region_matches *matches) {
    free(matches->holds);
    *matches = (struct region_matches){0};
}
