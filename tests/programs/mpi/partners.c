/* Three ranks make the calls whose partners OTF2 has no message or collective for. */
#include <mpi.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static char out[16];
static char in[2][16];

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
static void probe(void) {
    MPI_Request request;
    if (rank == 2) {
        for (int tag = 5; tag <= 7; tag++)
            MPI_Send(out, 1, MPI_BYTE, 0, tag, WORLD);
    } else if (rank == 0) {
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, MPI_BYTE, 2, 5, WORLD, MPI_STATUS_IGNORE);
        for (int is_there = 0; !is_there;)
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &is_there, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, MPI_BYTE, 2, 6, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(in, 1, MPI_BYTE, 2, 7, WORLD, &request);
        for (int is_complete = 0; !is_complete;)
            MPI_Request_get_status(request, &is_complete, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void meet_neighbours(void) {
    MPI_Comm line;
    MPI_Comm ring;
    MPI_Request request;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Comm_set_name(line, "line");
    MPI_Neighbor_alltoall(out, 2, MPI_BYTE, in[0], 2, MPI_BYTE, line);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &(int){(rank + 2) % 3}, &(int){1}, 1,
                                   &(int){(rank + 1) % 3}, &(int){1}, MPI_INFO_NULL, 0, &ring);
    MPI_Comm_set_name(ring, "ring");
    MPI_Ineighbor_allgather(out, 3, MPI_BYTE, in[1], 3, MPI_BYTE, ring, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* Rank 0 exposes its window to the others, which also make a communicator of their own. */
static void use_groups(void) {
    MPI_Group all;
    MPI_Group partners;
    MPI_Win window;
    char *base;
    MPI_Comm_group(WORLD, &all);
    (rank == 0 ? MPI_Group_excl : MPI_Group_incl)(all, 1, (int[]){0}, &partners);
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &window);
    if (rank == 0) {
        MPI_Win_post(partners, 0, window);
        MPI_Win_wait(window);
    } else {
        MPI_Comm pair;
        MPI_Win_start(partners, 0, window);
        MPI_Win_complete(window);
        MPI_Group_excl(all, 1, (int[]){0}, &partners);
        MPI_Comm_create_group(WORLD, partners, 0, &pair);
        MPI_Comm_set_name(pair, "pair");
    }
    MPI_Win_free(&window);
}

static void write_file(void) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, rank, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, out, 1, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 8, out, 1, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    probe();
    meet_neighbours();
    use_groups();
    write_file();
    MPI_Finalize();
    return 0;
}
