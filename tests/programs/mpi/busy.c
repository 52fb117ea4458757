/* Ranks that share one core, and print what the kernel says of them: CPU time, involuntary
 * switches, peak memory and process id. Rank 1 has more to do. With an argument, they then wait
 * until they are killed. */
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static char memory[64 << 20];

static double cpu_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void work(double seconds) {
    for (double end = cpu_time() + seconds; cpu_time() < end;) {
    }
}

int main(int argc, char **argv) {
    struct rusage first;
    getrusage(RUSAGE_SELF, &first);
    double start = cpu_time();
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int core = sched_getcpu();
    MPI_Bcast(&core, 1, MPI_INT, 0, MPI_COMM_WORLD);
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    for (int step = 0; step < 4; step++) {
        work(rank == 1 ? 0.05 : 0.02);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (argc > 1)
        work(0.1);
    else
        MPI_Finalize();
    memset(memory, 1, sizeof memory >> rank);
    struct rusage last;
    getrusage(RUSAGE_SELF, &last);
    printf("%d %f %ld %ld %d\n", rank, cpu_time() - start, last.ru_nivcsw - first.ru_nivcsw,
           last.ru_maxrss * 1024, getpid() * memory[argc]);
    fflush(stdout);
    while (argc > 1)
        pause();
    return 0;
}
