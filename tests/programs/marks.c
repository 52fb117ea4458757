/* Marks some states, and then ends as its argument says. */
#include "record/tview.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void take_steps(long count) {
    for (long step = 0; step < count; step++) {
        tview_begin("step"); /* The line of "step". */
        tview_begin("solve");
        tview_end("solve");
        tview_counter("residual", 1.0 / (double)(step + 1));
        tview_end("step");
    }
}

static void hang(void) {
    printf("%d\n", getpid());
    fflush(stdout);
    for (;;)
        pause();
}

int main(int argc, char **argv) {
    const char *ending = argc > 1 ? argv[1] : "";
    take_steps(argc > 2 ? strtol(argv[2], NULL, 10) : 4);
    for (int turn = 0; strcmp(ending, "forget") == 0 && turn < 40000; turn++) {
        tview_begin("turn");
        if (turn % 2 == 1)
            tview_end("turn");
    }
    if (strcmp(ending, "stall") == 0) {
        tview_begin("step");
        tview_begin("solve");
        hang();
    }
    tview_begin("last");
    if (strcmp(ending, "hang") == 0)
        hang();
    if (strcmp(ending, "crash") == 0)
        raise(SIGSEGV);
    if (strcmp(ending, "abort") == 0)
        abort();
    if (strcmp(ending, "exit") == 0)
        exit(7);
    tview_end("last");
    puts("done");
    return strcmp(ending, "fail") == 0 ? 3 : 0;
}
