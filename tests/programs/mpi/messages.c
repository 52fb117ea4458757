/* Rank 0 sends rank 1 a message in every way. A message's tag is also its length in bytes, and each
 * of 1 to 24 is used once. */
#include <mpi.h>
#include <stdio.h>

enum { ROOM = 64, MANY = 100, MANY_TAG = 50, PERSISTENT_TAG = 40, REPEATS = 3 };
#define WORLD MPI_COMM_WORLD

static char out[ROOM];
static char in[MANY][ROOM];

/* The analyser knows few of the ways to end a request.
 * NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
static void send_all(void) {
    static char attached[4096];
    MPI_Request requests[4];
    MPI_Buffer_attach(attached, sizeof attached);
    MPI_Send(out, 1, MPI_BYTE, 1, 1, WORLD); /* first send */
    MPI_Ssend(out, 1, MPI_SHORT, 1, 2, WORLD);
    MPI_Bsend(out, 3, MPI_BYTE, 1, 3, WORLD);
    MPI_Barrier(WORLD);
    MPI_Rsend(out, 1, MPI_INT, 1, 4, WORLD);
    MPI_Irsend(out, 5, MPI_BYTE, 1, 5, WORLD, &requests[0]);
    MPI_Issend(out, 6, MPI_BYTE, 1, 6, WORLD, &requests[1]);
    MPI_Ibsend(out, 7, MPI_BYTE, 1, 7, WORLD, &requests[2]);
    MPI_Isend(out, 1, MPI_DOUBLE, 1, 8, WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Issend(out, 9, MPI_BYTE, 1, 9, WORLD, requests);
    MPI_Request_free(requests);
    for (int tag = 10; tag <= 22; tag++)
        MPI_Send(out, tag, MPI_BYTE, 1, tag, WORLD);
    MPI_Sendrecv(out, 23, MPI_BYTE, 1, 23, in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(out, 24, MPI_BYTE, 1, 24, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
}

static void post(MPI_Request *requests, int first_tag, int count) {
    for (int i = 0; i < count; i++)
        MPI_Irecv(in[i], ROOM, MPI_BYTE, MPI_ANY_SOURCE, first_tag + i, WORLD, &requests[i]);
}

static void receive_with_requests(void) {
    MPI_Request requests[2];
    int indices[2];
    int count;
    post(requests, 4, 2);
    MPI_Barrier(WORLD);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    post(requests, 6, 2);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    post(requests, 8, 2);
    for (int i = 0; i < 3; i++)
        MPI_Waitany(2, requests, indices, MPI_STATUS_IGNORE);
    post(requests, 10, 2);
    for (count = 0; count != MPI_UNDEFINED;)
        MPI_Waitsome(2, requests, &count, indices, MPI_STATUSES_IGNORE);
    post(requests, 12, 1);
    for (int done = 0; !done;)
        MPI_Test(requests, &done, MPI_STATUS_IGNORE);
    post(requests, 13, 2);
    for (int done = 0; !done;)
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    post(requests, 15, 2);
    for (int done = 0; !done || indices[0] != MPI_UNDEFINED;)
        MPI_Testany(2, requests, indices, &done, MPI_STATUS_IGNORE);
    post(requests, 17, 2);
    for (count = 0; count != MPI_UNDEFINED;)
        MPI_Testsome(2, requests, &count, indices, MPI_STATUSES_IGNORE);
}

static void receive_with_probes(void) {
    MPI_Message message;
    MPI_Request request;
    MPI_Probe(0, 19, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, ROOM, MPI_BYTE, 0, 19, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, ROOM, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(0, 21, WORLD, &found, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, ROOM, MPI_BYTE, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Iprobe(0, 22, WORLD, &found, MPI_STATUS_IGNORE);
}

static void receive_all(void) {
    MPI_Status status;
    int count;
    for (int tag = 1; tag <= 3; tag++)
        MPI_Recv(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    receive_with_requests();
    receive_with_probes();
    for (int tag = 22; tag <= 24; tag++)
        MPI_Sendrecv(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, in, ROOM, MPI_BYTE, 0, tag, WORLD,
                     &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    printf("the last has %d bytes\n", count);
}

static void repeat(int rank) {
    MPI_Request requests[MANY];
    if (rank == 0)
        MPI_Send_init(out, PERSISTENT_TAG, MPI_BYTE, 1, PERSISTENT_TAG, WORLD, requests);
    else
        MPI_Recv_init(in, ROOM, MPI_BYTE, 0, PERSISTENT_TAG, WORLD, requests);
    for (int i = 0; i < REPEATS; i++) {
        i == 0 ? MPI_Start(requests) : MPI_Startall(1, requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(requests);
    for (int i = 0; i < MANY; i++)
        if (rank == 0)
            MPI_Isend(out, MANY_TAG, MPI_BYTE, 1, MANY_TAG, WORLD, &requests[i]);
        else
            MPI_Irecv(in[i], ROOM, MPI_BYTE, 0, MANY_TAG, WORLD, &requests[i]);
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
}

static int class_of(int code) {
    MPI_Error_class(code, &code);
    return code;
}

static void send_nothing(void) {
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Isend(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    post(&requests[2], 99, 1);
    MPI_Cancel(&requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    post(requests, 99, 1);
    MPI_Cancel(requests);
    MPI_Request_free(requests);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (class_of(MPI_Send(out, 1, MPI_BYTE, 7, 0, WORLD)) != MPI_ERR_RANK ||
        class_of(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD)) != MPI_ERR_TYPE ||
        class_of(MPI_Send(out, -1, MPI_BYTE, 0, 0, WORLD)) != MPI_ERR_COUNT ||
        MPI_Wait(NULL, MPI_STATUS_IGNORE) == MPI_SUCCESS)
        MPI_Abort(WORLD, 1);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    rank == 0 ? send_all() : receive_all();
    repeat(rank);
    send_nothing();
    MPI_Finalize();
    return 0;
}
