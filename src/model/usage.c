#include "model/usage.h"

const struct usage_type usage_types[USAGE_METRICS] = {
    [THREAD_CPU_TIME] = {"thread_cpu_time", "In user and kernel mode", "s"},
    [THREAD_INVOLUNTARY_SWITCHES] = {"thread_involuntary_switches", "How often it lost its core",
                                     ""},
    [THREAD_VOLUNTARY_SWITCHES] = {"thread_voluntary_switches", "How often it slept or blocked",
                                   ""},
    [PROCESS_CPU_TIME] = {"process_cpu_time", "Of all its threads, in user and kernel mode", "s"},
    [PROCESS_INVOLUNTARY_SWITCHES] = {"process_involuntary_switches",
                                      "How often one of its threads lost its core", ""},
    [PROCESS_PEAK_MEMORY] = {"process_peak_memory", "The most that was resident so far", "B"},
};
