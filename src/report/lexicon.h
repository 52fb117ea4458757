/* Turns the full names in a text, such as a call path or a sentence, into short ones. So a report
 * writes each text only once, in the form that scripts get. */
#ifndef TVIEW_REPORT_LEXICON_H
#define TVIEW_REPORT_LEXICON_H

#include "base/buffer.h"
#include "model/definitions.h"

/* The lexicon borrows the definitions, of which either may be NULL, and reads them when a text
 * first needs them. A name of `other` is not shortened if `own` has its short name for something
 * else. */
struct lexicon *lexicon_new(const struct definitions *own, const struct definitions *other);
void lexicon_free(struct lexicon *lexicon);

/* Copies the names of a trace that will be closed before the lexicon is used. */
void lexicon_learn(struct lexicon *lexicon, const struct definitions *definitions);

/* The text with short names; without a lexicon, a copy. The caller frees it. */
char *lexicon_abridge(struct lexicon *lexicon, const char *text);
void lexicon_abridge_buffer(struct lexicon *lexicon, buffer *text);

#endif
