/* I/O operations. Files, layers and handles are in model/definitions.h. */
#ifndef TVIEW_MODEL_IO_H
#define TVIEW_MODEL_IO_H

#include "model/definitions.h"

enum io_kind { IO_READ, IO_WRITE, IO_FLUSH, IO_OPEN, IO_CLOSE, IO_SEEK, IO_DELETE, IO_KINDS };
extern const char *const io_kind_names[IO_KINDS];

/* The other kinds of operation are recorded as instants. */
static inline bool io_kind_takes_time(enum io_kind kind) {
    return kind <= IO_FLUSH;
}

enum io_outcome {
    IO_DONE,
    IO_DONE_WITHOUT_SIZE, /* As after a failed read. */
    IO_CANCELLED,
    IO_UNFINISHED /* It counts up to its lane's last event. */
};

/* An operation belongs to the lane on which it began. */
struct io_operation {
    struct range span;
    uint64_t bytes;  /* What it reported at its end; 0 unless IO_DONE. */
    uint32_t handle; /* IO_UNDEFINED in a delete, which needs none. */
    uint32_t file;
    uint32_t layer;
    uint32_t merged; /* How many operations in a row it stands for; 0 if just for itself. */
    uint8_t kind;
    uint8_t outcome;
    bool blocking;
};

/* The bytes moved before a time, at an even rate. They are integers, so that windows add up. */
uint64_t io_bytes_before(const struct io_operation *operation, ticks time);

#endif
