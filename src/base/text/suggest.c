#include "base/text/suggest.h"

#include "base/buffer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { COMPARED_LENGTH = 48 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits between the words' beginnings, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, COMPARED_LENGTH);
    size_t columns = strnlen(b, COMPARED_LENGTH);
    size_t cost[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= COMPARED_LENGTH; i++)
        cost[i][0] = cost[0][i] = i;
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = SMALLER(best, SMALLER(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = SMALLER(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void suggestion_offer(struct suggestion *suggestion, const char *valid) {
    size_t distance = edit_distance(suggestion->typed, valid);
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = valid;
        suggestion->distance = distance;
    }
}

bool suggestion_fail(const struct suggestion *suggestion, const char *what, struct error *error) {
    if (!suggestion->best)
        return fail(error, "unknown %s '%s'", what, suggestion->typed);
    return fail(error, "unknown %s '%s'; did you mean '%s'?", what, suggestion->typed,
                suggestion->best);
}

bool choose_word(const char *word, const char *const *names, size_t count, const char *what,
                 size_t *chosen, struct error *error) {
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(word, names[i]) == 0) {
            *chosen = i;
            return true;
        }
    }
    struct suggestion nearest = {.typed = word};
    buffer list = {0};
    for (size_t i = 0; i < count; i++) {
        suggestion_offer(&nearest, names[i]);
        buffer_format(&list, "%s%s", i ? ", " : "", names[i]);
    }
    struct error unknown;
    suggestion_fail(&nearest, what, &unknown);
    fail(error, "%s (one of: %s)", unknown.message, buffer_text(&list));
    array_free(&list);
    return false;
}
