/* What an expression can ask about a call or a message. */
#ifndef TVIEW_FILTERS_FIELDS_H
#define TVIEW_FILTERS_FIELDS_H

#include "filters/filter.h"
#include "filters/names.h"

/* The part of a call or a message that a field looks at. */
enum fact {
    FACT_REGION,
    FACT_CALLER,
    FACT_ANY_CALLER,
    FACT_DEPTH,
    FACT_DURATION,
    FACT_LANE,

    FACT_SENDER,
    FACT_RECEIVER,
    FACT_EITHER_END,
    FACT_TAG,
    FACT_COMMUNICATOR,
    FACT_BYTES,
    FACT_FLIGHT_TIME,
};

enum value_type { VALUE_NAME, VALUE_RANK, VALUE_COUNT, VALUE_TIME, VALUE_SIZE };

struct field {
    const char *name;
    enum fact fact;
    enum value_type type;
    enum name_kind names; /* With VALUE_NAME. */
};

/* Lists the fields of calls or of messages. A NULL name ends the list. */
const struct field *fields_of(enum expression_subject subject);
/* Finds a field by its name, in any letter case. NULL if the subject has none. */
const struct field *field_find(enum expression_subject subject, const char *name);

/* Returns the subject's option: "--where" or "--messages". */
const char *subject_option(enum expression_subject subject);

#endif
