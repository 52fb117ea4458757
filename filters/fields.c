#include "filters/fields.h"

#include <strings.h>

static const struct field call_fields[] = {
    {"region", FACT_REGION, VALUE_NAME, NAMES_OF_REGIONS},
    {"group", FACT_REGION, VALUE_NAME, NAMES_OF_GROUPS},
    {"file", FACT_REGION, VALUE_NAME, NAMES_OF_FILES},
    {"depth", FACT_DEPTH, VALUE_COUNT, NAMES_NONE},
    {"duration", FACT_DURATION, VALUE_TIME, NAMES_NONE},
    {"caller", FACT_CALLER, VALUE_NAME, NAMES_OF_REGIONS},
    {"within", FACT_ANY_CALLER, VALUE_NAME, NAMES_OF_REGIONS},
    {"rank", FACT_LANE, VALUE_RANK, NAMES_NONE},
    {"node", FACT_LANE, VALUE_NAME, NAMES_OF_NODES},
    {"kind", FACT_LANE, VALUE_NAME, NAMES_OF_LANE_KINDS},
    {0},
};

static const struct field message_fields[] = {
    {"sender", FACT_SENDER, VALUE_RANK, NAMES_NONE},
    {"receiver", FACT_RECEIVER, VALUE_RANK, NAMES_NONE},
    {"rank", FACT_EITHER_END, VALUE_RANK, NAMES_NONE},
    {"peer", FACT_EITHER_END, VALUE_RANK, NAMES_NONE},
    {"tag", FACT_TAG, VALUE_COUNT, NAMES_NONE},
    {"comm", FACT_COMMUNICATOR, VALUE_NAME, NAMES_OF_COMMUNICATORS},
    {"communicator", FACT_COMMUNICATOR, VALUE_NAME, NAMES_OF_COMMUNICATORS},
    {"bytes", FACT_BYTES, VALUE_SIZE, NAMES_NONE},
    {"duration", FACT_FLIGHT_TIME, VALUE_TIME, NAMES_NONE},
    {"sender_node", FACT_SENDER, VALUE_NAME, NAMES_OF_NODES},
    {"receiver_node", FACT_RECEIVER, VALUE_NAME, NAMES_OF_NODES},
    {0},
};

const struct field *fields_of(enum expression_subject subject) {
    return subject == ABOUT_CALLS ? call_fields : message_fields;
}

const struct field *field_find(enum expression_subject subject, const char *name) {
    for (const struct field *field = fields_of(subject); field->name; field++)
        if (strcasecmp(name, field->name) == 0)
            return field;
    return NULL;
}

const char *subject_option(enum expression_subject subject) {
    return subject == ABOUT_CALLS ? "--where" : "--messages";
}
