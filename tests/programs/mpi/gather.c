/* Each rank says what an allgather gave it, and what it was started with. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANKS = 8 };

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int all[MOST_RANKS] = {0};
    MPI_Allgather(&(int){100 + rank}, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
    const char *greeting = getenv("GREETING");
    printf("%d %s [%s] [%s] %d %d\n", rank, arguments[0], count > 1 ? arguments[1] : "",
           greeting ? greeting : "", all[0], all[size - 1]);
    MPI_Finalize();
    return 0;
}
