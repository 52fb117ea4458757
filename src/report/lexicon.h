/* Turns the whole names in a text, such as a call path or a sentence, into short ones. So a report
 * writes each text once, as scripts get it. */
#ifndef TVIEW_REPORT_LEXICON_H
#define TVIEW_REPORT_LEXICON_H

#include "base/buffer.h"
#include "model/definitions.h"

/* It borrows the definitions, of which either may be NULL, and reads them when a text first needs
 * them. A name of `other` stays whole if `own` has its short name for something else. */
struct lexicon *lexicon_new(const struct definitions *own, const struct definitions *other);
void lexicon_free(struct lexicon *lexicon);

/* Copies the names of a trace that will be closed before the lexicon is used. */
void lexicon_learn(struct lexicon *lexicon, const struct definitions *definitions);

/* The caller frees it. Without a lexicon, it is a copy. */
char *lexicon_abridge(struct lexicon *lexicon, const char *text);
void lexicon_abridge_buffer(struct lexicon *lexicon, buffer *text);

#endif
