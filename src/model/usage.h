/* What the kernel has given a thread or a process, as the metrics that `tview record` writes. */
#ifndef TVIEW_MODEL_USAGE_H
#define TVIEW_MODEL_USAGE_H

/* A process's are on the lane of its main thread. */
enum usage_metric {
    NO_USAGE,
    THREAD_CPU_TIME,
    THREAD_INVOLUNTARY_SWITCHES,
    THREAD_VOLUNTARY_SWITCHES,
    PROCESS_CPU_TIME,
    PROCESS_INVOLUNTARY_SWITCHES,
    PROCESS_PEAK_MEMORY,
    USAGE_METRICS
};

struct usage_type {
    const char *name;
    const char *description;
    const char *unit;
};

extern const struct usage_type usage_types[USAGE_METRICS];

#endif
