/* Finds the valid word that is nearest to a mistyped one. */
#ifndef TVIEW_BASE_TEXT_SUGGEST_H
#define TVIEW_BASE_TEXT_SUGGEST_H

#include "base/error.h"

/* Start with `{.typed = word}`, and offer every valid word. */
struct suggestion {
    const char *typed;
    const char *best; /* Borrowed. NULL until a word is offered. */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *valid);

/* Fails with "unknown WHAT 'typed'; did you mean 'best'?". */
bool suggestion_fail(const struct suggestion *suggestion, const char *what, struct error *error);

/* Finds `word` among `names` in any letter case, or fails with a list of them. */
bool choose_word(const char *word, const char *const *names, size_t count, const char *what,
                 size_t *chosen, struct error *error);

#endif
