/* The kinds of code that a region can be. They decide its colour. */
#ifndef TVIEW_MODEL_GROUP_H
#define TVIEW_MODEL_GROUP_H

enum group {
    GROUP_APPLICATION,
    GROUP_MPI,
    GROUP_SHMEM,
    GROUP_OPENMP,
    GROUP_PTHREAD,
    GROUP_CUDA,
    GROUP_HIP,
    GROUP_OPENCL,
    GROUP_OPENACC,
    GROUP_KERNEL,
    GROUP_COPY,
    GROUP_IO,
    GROUP_TRACER,
    GROUP_COUNT
};

/* The group of idle time, in a column or a share. */
enum { NO_GROUP = 0xff };

/* The names that reports print. */
extern const char *const group_names[GROUP_COUNT];

#endif
