// Error handlers that throw or jump, also out of a call that a handler has made.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include "record/tview.h"

#include <csetjmp>
#include <cstring>
#include <mpi.h>

static bool throws;
static int depth;
static std::jmp_buf recovery;

static void fail() { MPI_Bcast(&depth, 1, MPI_INT, 99, MPI_COMM_WORLD); }

static void on_error(MPI_Comm *, int *, ...) {
    if (depth-- > 0)
        fail();
    if (throws)
        throw 1;
    std::longjmp(recovery, 1);
}

__attribute__((noinline)) static void go_on_from_deep_down() {
    static int memory[64];
    volatile char room[1 << 16];
    room[0] = 0;
    tview_begin("work");
    tview_end("work");
    MPI_Win window;
    MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_free(&window);
    (void)room[0];
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    throws = std::strcmp(argv[1], "throw") == 0;
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (static int round = 0; round < 2; round++) {
        depth = round;
        try {
            if (!setjmp(recovery))
                fail();
        } catch (int) {
        }
        go_on_from_deep_down();
    }
    MPI_Finalize();
}
