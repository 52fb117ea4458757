/* A report is a typed table. It streams, row by row, into a sink that decides how it looks. */
#ifndef TVIEW_REPORT_TABLE_H
#define TVIEW_REPORT_TABLE_H

#include "base/common.h"
#include "model/time.h"

#include <stdio.h>

enum cell_type {
    CELL_TEXT,
    CELL_PATH, /* Text whose end matters most. */
    CELL_ID,   /* A number that names something: a rank, a tag. */
    CELL_COUNT,
    CELL_BYTES,
    CELL_LENGTH,  /* Ticks. */
    CELL_INSTANT, /* Ticks since the trace's earliest event. */
    /* These use `real`. */
    CELL_RATIO,
    CELL_SECONDS, /* A length that need not be whole ticks, such as a mean. */
    CELL_RATE,    /* Bytes per second. */
    CELL_REAL,
};

static inline bool cell_is_text(enum cell_type type) {
    return type <= CELL_PATH;
}

static inline bool cell_is_real(enum cell_type type) {
    return type >= CELL_RATIO;
}

/* Whether a column's texts have regions' names, of which people are shown the short ones. */
enum naming { NAMES_NO_REGION, NAMES_ONE_REGION, MENTIONS_REGIONS };

struct table_column {
    const char *name; /* As scripts know it. People see it without the "_s" of a time. */
    enum cell_type type;
    bool optional;    /* People are not shown it while all its cells are zero or absent. */
    bool spare;       /* The column is the first to go where room is short. */
    bool for_scripts; /* Only CSV and JSON have the column. */
    bool names_row;   /* It has a unit, but identifies the row and is no amount. */
    bool is_change;   /* A real that may be negative. People see its sign. */
    bool is_group;    /* It is one group's part of a whole, and so has that group's colour. */
    uint8_t group;
    enum naming naming;
};

/* Whether a column says how much, as opposed to which or when. */
static inline bool column_is_amount(const struct table_column *column) {
    return column->type >= CELL_COUNT && column->type != CELL_INSTANT && !column->names_row;
}

enum { TABLE_MAX_COLUMNS = 24 };

struct cell {
    uint128 number; /* With a text: the levels of indentation for people. */
    union {
        const char *text; /* Borrowed until the row is handed over. */
        double real;
    };
    bool absent;
};

enum target_kind {
    TARGET_NONE,
    TARGET_LANES,
    TARGET_SPAN,   /* `span`, in the first of the lanes. */
    TARGET_CALL,   /* The call of path `subject` that is open after `step`, in the first lane. */
    TARGET_REGION, /* These three: the calls of `subject`. */
    TARGET_GROUP,
    TARGET_PATH,
    TARGET_COUNTER,   /* `subject` is the counter, or NONE for a ratio; `span` is its peak. */
    TARGET_RANK_PAIR, /* These two: the messages from `subject` to `receiver`. */
    TARGET_NODE_PAIR,
    TARGET_TASK,  /* Task `subject` of the first lane's rank; `span` is its life. */
    TARGET_WAIT,  /* The wait during `span` in the first lane; `subject` is its path. */
    TARGET_SIZES, /* The messages whose bytes are in `span`. */
};

/* What a row is about, so that the viewer can go there and a chart can colour it. */
struct target {
    enum target_kind kind;
    uint32_t first_lane;
    uint32_t lane_count; /* 0 for all that are selected. */
    uint32_t node;       /* If not 0, only the lanes on node number `node` - 1. */
    uint32_t subject;
    uint32_t receiver;
    bool one_sided; /* A pair's one-sided transfers, and not its messages. */
    uint64_t step;
    struct range span;
};

static inline struct target lanes_target(uint32_t first_lane, uint32_t lane_count) {
    return (struct target){TARGET_LANES, first_lane, .lane_count = lane_count};
}

static inline struct target span_target(uint32_t lane, struct range span) {
    return (struct target){TARGET_SPAN, lane, 1, .span = span};
}

static inline struct target call_target(uint32_t lane, uint32_t path, uint64_t enter) {
    return (struct target){TARGET_CALL, lane, 1, .subject = path, .step = enter};
}

struct table_row {
    size_t count;
    struct target target;
    struct cell cells[TABLE_MAX_COLUMNS];
};

struct table_schema {
    const char *name;
    uint64_t ticks_per_second;
    size_t column_count;
    struct table_column columns[TABLE_MAX_COLUMNS];
    const char *if_empty; /* Printed if there are no rows. NULL if there is always one. */
    const char *measure;  /* The column that a chart draws, unless another is asked for. */
    const struct definitions *definitions;       /* For the regions that the columns name, */
    const struct definitions *other_definitions; /* and for those that only a second run has. */
    struct lexicon *lexicon; /* Covers both. Only a stored table's schema has one. */
};

static inline struct table_column *schema_add(struct table_schema *schema, const char *name,
                                              enum cell_type type) {
    schema->columns[schema->column_count] = (struct table_column){.name = name, .type = type};
    return &schema->columns[schema->column_count++];
}

static inline void schema_add_group(struct table_schema *schema, const char *name,
                                    enum cell_type type, unsigned group) {
    schema->columns[schema->column_count++] = (struct table_column){
        .name = name, .type = type, .optional = true, .is_group = true, .group = (uint8_t)group};
}

struct table_sink {
    void (*begin)(struct table_sink *sink, const struct table_schema *schema);
    /* Returns false when it wants no more rows. */
    bool (*row)(struct table_sink *sink, const struct table_row *row);
    /* `rows` is how many the whole table has. */
    void (*end)(struct table_sink *sink, uint64_t rows);
};

enum table_format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_DOT, TABLE_FORMATS };
extern const char *const table_format_names[TABLE_FORMATS];

/* A sink that prints one table as CSV or JSON. Release it with free, after its end. */
struct table_sink *table_printer_new(enum table_format format, FILE *out);

#endif
