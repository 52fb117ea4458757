/* exchange STEPS MICROSECONDS [allreduce]: a ring exchange, or an allreduce, after each pause. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long step = strtol(arguments[1], NULL, 10); step > 0; step--) {
        usleep((useconds_t)strtol(arguments[2], NULL, 10));
        int got = 0;
        if (count > 3)
            MPI_Allreduce(&rank, &got, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        else
            MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &got, 1, MPI_INT,
                         (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
