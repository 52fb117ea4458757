/* Two ranks meet in a loop, until rank 1 ends both and their parents with SIGKILL. It does so in
 * mid-progress, or with the argument `hang` after they have stood in the loop for a while. */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 30, STEP_US = 5000, HANG_US = 1500000 };

int main(int argc, char **argv) {
    int rank;
    int found;
    int victims[4];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allgather((int[]){getppid(), getpid()}, 2, MPI_INT, victims, 2, MPI_INT, MPI_COMM_WORLD);
    /* The launcher may react to the first kill before the last. */
    signal(SIGTERM, SIG_IGN);
    const int order[] = {victims[1], victims[0], victims[2], victims[3]};
    for (int step = 0;; step++) {
        /* Rank 1 gives up a polling loop, and then works. */
        for (int poll = 0; rank == 1 && poll < 3; poll++)
            MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        usleep(step == STEPS && rank == 1 && strcmp(argv[1], "hang") == 0 ? HANG_US : STEP_US);
        for (int i = 0; step == STEPS && rank == 1 && i < 4; i++)
            kill(order[i], SIGKILL);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}
