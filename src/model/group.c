#include "model/group.h"

const char *const group_names[GROUP_COUNT] = {
    [GROUP_APPLICATION] = "application",
    [GROUP_MPI] = "MPI",
    [GROUP_SHMEM] = "SHMEM",
    [GROUP_OPENMP] = "OpenMP",
    [GROUP_PTHREAD] = "pthread",
    [GROUP_CUDA] = "CUDA",
    [GROUP_HIP] = "HIP",
    [GROUP_OPENCL] = "OpenCL",
    [GROUP_OPENACC] = "OpenACC",
    [GROUP_KERNEL] = "kernel",
    [GROUP_COPY] = "copy",
    [GROUP_IO] = "I/O",
    [GROUP_TRACER] = "tracer",
};
