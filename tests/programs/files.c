/* Reads and writes files in each way that the recorder knows, and some things that are no files. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/tview.h"

enum { LINES = 100000 };

static char text[1 << 16];

static void require(int holds) {
    if (!holds)
        abort();
}

static void by_descriptor(const char *name) {
    struct iovec parts[] = {{text, 30}, {text, 70}};
    int file = open(name, O_RDWR | O_CREAT, 0640);
    require(write(file, text, 1000) == 1000 && writev(file, parts, 2) == 100 &&
            pwrite(file, text, 11, 1100) == 11 && fsync(file) == 0);
    require(lseek(file, 0, SEEK_SET) == 0 && read(file, text, 1000) == 1000 &&
            readv(file, parts, 2) == 100 && pread(file, text, 500, 1100) == 11);
    close(file);
}

static void by_stream(void) {
    FILE *numbers = fopen("numbers", "w+");
    FILE *mixed = fopen("mixed", "w+");
    for (int line = 0; line < LINES; line++) {
        fprintf(numbers, "%d\n", line);
        fputs("word", mixed);
        fputc(' ', mixed);
        fwrite("block\n", 2, 3, mixed);
    }
    require(fseek(numbers, 0, SEEK_SET) == 0 && fseek(mixed, 0, SEEK_SET) == 0);
    char *rest = NULL;
    size_t room = 0;
    for (int line = 0; line < LINES; line++) {
        char word[16];
        require(fscanf(numbers, "%15s", word) == 1 && fgetc(mixed) == 'w' &&
                fread(word, 1, 2, mixed) == 2 && fgets(word, 3, mixed) &&
                getline(&rest, &room, mixed) == 6);
    }
    require(fscanf(numbers, "%15s", text) == EOF);
    free(rest);
    fclose(numbers);
    fclose(mixed);
}

/* Each takes the number that a file has just had. */
static void no_files(void) {
    int ends[2];
    require(pipe(ends) == 0 && write(ends[1], text, 5) == 5 && read(ends[0], text, 5) == 5);
    int file = open("replaced", O_WRONLY | O_CREAT, 0640);
    require(write(file, text, 3) == 3 && dup2(ends[1], file) == file && write(file, text, 5) == 5);
    int others[] = {file,
                    ends[0],
                    ends[1],
                    open("/proc/self/stat", O_RDONLY),
                    open("/dev/zero", O_RDONLY),
                    memfd_create("memory", 0)};
    require(read(others[3], text, 5) == 5 && read(others[4], text, 5) == 5 &&
            write(others[5], text, 5) == 5);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        close(others[i]);
    char name[32];
    snprintf(name, sizeof name, "/tview-test-%d", getpid());
    int shared = shm_open(name, O_RDWR | O_CREAT, 0600);
    shm_unlink(name);
    require(write(shared, text, 5) == 5);
    close(shared);
    errno = EDOM;
    FILE *memory = fmemopen(text, 100, "w");
    require(fprintf(memory, "%d", 12) == 2 && fclose(memory) == 0 && errno == EDOM);
    require(open("absent", O_RDONLY) < 0 && errno == ENOENT);
}

static void *in_thread(void *unused) {
    by_descriptor("threaded");
    return unused;
}

static int interrupts;

static void note_interrupt(int number) {
    (void)number;
    require(write(interrupts, "!", 1) == 1);
}

static void under_signals(void) {
    interrupts = open("interrupts", O_WRONLY | O_CREAT, 0640);
    FILE *file = fopen("interrupted", "w");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int line = 0; line < LINES; line++)
        fprintf(file, "%d\n", line);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    fclose(file);
}

static void in_child(void) {
    int file = open("forked", O_WRONLY | O_CREAT, 0640);
    require(write(file, text, 2) == 2);
    if (fork() == 0) {
        tview_counter("child", 1);
        _exit(write(file, text, 40) != 40);
    }
    wait(NULL);
    close(file);
}

/* The fault comes inside the call, which so never returns. */
static void crash_in_call(void) {
    FILE *file = fopen("crashed", "w");
    fprintf(file, "%d\n", 123);
    require(fwrite(mmap(NULL, sizeof text, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 2,
                   fopen("unwritten", "w")) == 2);
}

static sigjmp_buf restart;

static void jump_back(int number) {
    siglongjmp(restart, number);
}

/* Some of the jumps leave the C library, and some the recorder. */
static void jump_out_of_calls(void) {
    static volatile int jumps;
    int file = open("abandoned", O_RDWR | O_CREAT, 0640);
    signal(SIGALRM, jump_back);
    sigsetjmp(restart, 1);
    if (jumps++ < 300) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL);
        for (;;)
            require(pwrite(file, text, 1, 0) == 1);
    }
    tview_begin("afterwards");
    tview_end("afterwards");
    by_descriptor("plain");
}

static void in_short_threads(void) {
    for (int i = 0; i < 40; i++) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, in_thread, NULL) == 0 &&
                pthread_join(thread, NULL) == 0);
    }
}

int main(int argc, char **argv) {
    by_descriptor("early");
    tview_counter("started", 1);
    if (argc > 1 && strcmp(argv[1], "crash") == 0)
        crash_in_call();
    if (argc > 1) {
        (strcmp(argv[1], "jump") == 0 ? jump_out_of_calls : in_short_threads)();
        return 0;
    }
    by_descriptor("plain");
    by_stream();
    no_files();
    pthread_t thread;
    require(pthread_create(&thread, NULL, in_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    under_signals();
    in_child();
    printf("%d lines\n", LINES);
    puts("done");
    return 0;
}
