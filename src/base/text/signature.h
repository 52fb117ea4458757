/* Reads a C++ signature, as a demangler or a compiler writes it. */
#ifndef TVIEW_BASE_TEXT_SIGNATURE_H
#define TVIEW_BASE_TEXT_SIGNATURE_H

#include "base/buffer.h"

/* A bracket, or a qualifier such as " const", that the bare name lacks. */
struct omission {
    size_t begin, end; /* In the signature. */
    size_t place;      /* Where it would stand in the bare name. */
};

struct signature {
    buffer bare; /* With its scopes, and without return type, arguments, templates and tags. */
    ARRAY(struct omission) omissions;
};

/* Parses a name in linear time. A name that is not C++ is its own bare name. A signature starts
 * zeroed, and may be reused. */
void signature_read(struct signature *signature, const char *name);
void signature_free(struct signature *signature);

#endif
