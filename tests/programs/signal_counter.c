/* Prints its id, and then counts SIGUSR1 and SIGXCPU aloud, until SIGUSR2 comes. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    sigaddset(&awaited, SIGUSR2);
    sigaddset(&awaited, SIGXCPU);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d\n", getpid());
    int count = 0;
    while (sigwaitinfo(&awaited, NULL) != SIGUSR2)
        printf("signal %d\n", ++count);
    return 0;
}
