/* A report is a typed table. It streams, row by row, into a sink that decides how it looks. */
#ifndef TVIEW_ANALYSIS_TABLE_H
#define TVIEW_ANALYSIS_TABLE_H

#include "base/common.h"

#include <stdio.h>

enum cell_type {
    CELL_TEXT,
    CELL_ID, /* A number that names something: a rank, a tag. */
    CELL_COUNT,
    CELL_BYTES,
    CELL_LENGTH,  /* Ticks. */
    CELL_INSTANT, /* Ticks since the trace's earliest event. */
    CELL_RATIO,
};

struct table_column {
    const char *name; /* As scripts know it. People see it without the "_s" of a time. */
    enum cell_type type;
};

enum { TABLE_MAX_COLUMNS = 16 };

struct cell {
    uint128 number;
    const char *text; /* Borrowed until the row is handed over. */
    double ratio;
    bool absent;
};

struct table_shape {
    const char *name;
    uint64_t ticks_per_second;
    size_t column_count;
    struct table_column columns[TABLE_MAX_COLUMNS];
    const char *if_empty; /* Said in place of no rows. NULL if there is always just one. */
};

struct table_sink {
    void (*begin)(struct table_sink *sink, const struct table_shape *shape);
    /* Returns false when it wants no more rows. */
    bool (*row)(struct table_sink *sink, const struct cell *cells);
    /* `rows` is how many the whole table has. */
    void (*end)(struct table_sink *sink, uint64_t rows);
};

static inline void shape_add(struct table_shape *shape, const char *name, enum cell_type type) {
    shape->columns[shape->column_count++] = (struct table_column){name, type};
}

enum table_format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, TABLE_FORMATS };
extern const char *const table_format_names[TABLE_FORMATS];

/* A sink that prints one table. Release it with free, after its end. */
struct table_sink *table_printer_new(enum table_format format, FILE *out);

/* For people: units, bars, and the first rows. Use table_printer_new. */
struct table_sink *text_printer_new(FILE *out);

#endif
