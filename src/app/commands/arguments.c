#include "app/commands/arguments.h"

#include "base/text/suggest.h"
#include "filters/ranks.h"
#include "filters/viewer_command.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool is_word(const char *arguments, const char *word) {
    return strcasecmp(arguments, word) == 0;
}

void set_or_clear(char *field, size_t size, const char *text) {
    snprintf(field, size, "%s", is_word(text, "off") ? "" : text);
}

bool switch_value(const char *arguments, bool now) {
    return *arguments ? is_word(arguments, "on") : !now;
}

string_list choices_in(const char *usage) {
    string_list words = {0};
    for (const char *word = usage + (*usage == '['); *word;) {
        size_t length = strcspn(word, "|]");
        array_push(&words, string_part(word, length));
        word += length + (word[length] != '\0');
    }
    return words;
}

bool find_choice(const char *usage, const char *word, size_t *place, struct error *error) {
    string_list words = choices_in(usage);
    bool found =
        choose_word(word, (const char *const *)words.items, words.count, "value", place, error);
    strings_free(&words);
    return found;
}

static bool take_number_after(const char **text, char symbol, uint32_t *number) {
    if (**text != symbol)
        return true;
    ++*text;
    return take_unsigned(text, number);
}

bool parse_numbers(const char *text, uint32_t numbers[2], struct error *error) {
    const char *rest = text;
    numbers[1] = 0;
    if (take_unsigned(&rest, &numbers[0]) && take_number_after(&rest, ':', &numbers[1]) && !*rest)
        return true;
    return fail(error, "'%s' is not a whole number", text);
}

uint32_t id_of_lane(const struct definitions *definitions, enum id_kind kind, uint32_t lane) {
    uint32_t rank = rank_of(definitions, lane);
    return kind == IDS_OF_LANES   ? lane
           : kind == IDS_OF_RANKS ? rank
                                  : definitions->ranks.items[rank].node;
}

struct lane_term {
    bool excluded;
    uint32_t first_rank;
    uint32_t last_rank;
    uint32_t lane;
};

static bool take_term(const char **text, struct lane_term *term) {
    *term = (struct lane_term){.excluded = **text == '^'};
    *text += term->excluded;
    if (!take_unsigned(text, &term->first_rank))
        return false;
    term->last_rank = term->first_rank;
    return take_number_after(text, '-', &term->last_rank) &&
           take_number_after(text, '.', &term->lane) && term->first_rank <= term->last_rank;
}

static bool apply_term(const struct definitions *definitions, enum id_kind kind,
                       struct lane_term term, struct id_set *set, struct error *error) {
    for (uint32_t rank = term.first_rank; rank <= term.last_rank; rank++) {
        if (rank >= definitions->ranks.count)
            return fail(error, "there is no rank %u: the last is %zu", rank,
                        definitions->ranks.count - 1);
        const struct rank *process = &definitions->ranks.items[rank];
        if (term.lane >= process->lane_count)
            return fail(error, "rank %u has no lane %u: it has %u, counted from 0", rank, term.lane,
                        process->lane_count);
        uint32_t id = id_of_lane(definitions, kind, process->first_lane + term.lane);
        if (id_set_holds(set, id) == term.excluded && !id_set_toggle(set, id))
            return fail(error, "at most %d can be named; `all` takes every one", ID_SET_MAX);
    }
    return true;
}

/* Applies the terms from `start` on to a set. If there is a `closed` set, the lanes after a ^ are
 * added to that one. */
static bool apply_terms(const struct definitions *definitions, enum id_kind kind, const char *text,
                        size_t start, struct id_set *set, struct id_set *closed,
                        struct error *error) {
    for (const char *rest = text + start; *(rest += strspn(rest, ", \t"));) {
        struct lane_term term;
        if (!take_term(&rest, &term) || (*rest && !strchr(", \t", *rest)))
            return fail(error, "'%s' names no lanes; write %s", text,
                        closed ? "auto, or exceptions as in auto,0,^2.1"
                               : "RANK or RANK.LANE, as in 0,2.1, or all or none");
        struct id_set *target = closed && term.excluded ? closed : set;
        term.excluded &= !closed;
        if (definitions && !apply_term(definitions, kind, term, target, error))
            return false;
    }
    return true;
}

bool parse_id_set(const struct definitions *definitions, enum id_kind kind, const char *text,
                  struct id_set *set, struct error *error) {
    *set = (struct id_set){.inverted = strncasecmp(text, "all", strlen("all")) == 0};
    return is_word(text, "none") || is_word(text, "off") ||
           apply_terms(definitions, kind, text, set->inverted ? strlen("all") : 0, set, NULL,
                       error);
}

bool parse_expansion(const struct definitions *definitions, const char *text,
                     struct expansion *expansion, struct error *error) {
    *expansion = (struct expansion){.is_manual = strncasecmp(text, "auto", strlen("auto")) != 0};
    if (expansion->is_manual)
        return parse_id_set(definitions, IDS_OF_LANES, text, &expansion->opened, error);
    return apply_terms(definitions, IDS_OF_LANES, text, strlen("auto"), &expansion->opened,
                       &expansion->closed, error);
}

static void format_id(const struct definitions *definitions, enum id_kind kind, uint32_t id,
                      buffer *text) {
    if (kind == IDS_OF_LANES) {
        format_lane(definitions, id, text);
        return;
    }
    uint32_t rank = kind == IDS_OF_RANKS ? id : 0;
    while (kind == IDS_OF_NODES && (definitions->ranks.items[rank].node != id ||
                                    definitions->ranks.items[rank].lane_count == 0))
        rank++;
    buffer_format(text, "%u", rank);
}

void format_id_set(const struct definitions *definitions, enum id_kind kind,
                   const struct id_set *set, buffer *text) {
    buffer_add(text, set->inverted ? "all" : set->count == 0 ? "none" : "");
    for (uint32_t i = 0; i < set->count; i++) {
        buffer_add(text, set->inverted ? ",^" : i > 0 ? "," : "");
        format_id(definitions, kind, set->ids[i], text);
    }
}

void format_expansion(const struct definitions *definitions, const struct expansion *expansion,
                      buffer *text) {
    if (expansion->is_manual) {
        format_id_set(definitions, IDS_OF_LANES, &expansion->opened, text);
        return;
    }
    buffer_add(text, "auto");
    const struct id_set *const sets[] = {&expansion->opened, &expansion->closed};
    for (size_t closed = 0; closed < COUNT_OF(sets); closed++) {
        for (uint32_t i = 0; i < sets[closed]->count; i++) {
            buffer_add(text, closed ? ",^" : ",");
            format_id(definitions, IDS_OF_LANES, sets[closed]->ids[i], text);
        }
    }
}

char *unquoted(const char *text, size_t length) {
    bool quoted = length >= 2 && (text[0] == '"' || text[0] == '\'') && text[length - 1] == text[0];
    return string_part(text + quoted, (size_t)(quoted ? length - 2 : length));
}
