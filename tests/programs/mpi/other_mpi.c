/* With LIBRARY, an MPI of an ABI of its own; with STUB too, what a serial build has in its place.
 * Without, a program of it, which does without a function that the library lacks. */
#include <string.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Send(const void *buffer, int count, int type, int receiver, int tag, int comm);
int MPI_Finalize(void);

#ifdef LIBRARY
int MPI_Init(int *argc, char ***argv) {
    return argc || argv;
}

int MPI_Send(const void *buffer, int count, int type, int receiver, int tag, int comm) {
    return *(const int *)buffer + count + type + receiver + tag + comm;
}

int MPI_Finalize(void) {
    return 0;
}

#ifndef STUB
int PMPI_Init(int *argc, char ***argv) __attribute__((alias("MPI_Init")));

int PMPI_Get_library_version(char *version, int *length) {
    *length = (int)strlen(strcpy(version, "Acme MPI 7\nBuilt today"));
    return 0;
}
#endif
#else
int MPI_Send_c(void) __attribute__((weak));

int main(void) {
    int status = MPI_Init(0, 0);
    status += MPI_Send_c ? MPI_Send_c() : MPI_Send(&(int){1}, 2, 4, 8, 16, 32);
    return status + MPI_Finalize();
}
#endif
