/* Preloaded, it stands for a node whose real-time clock is 40 ms ahead, and whose clocks both gain
 * 400 ppm from the time of the monotonic clock in CLOCK_START, in seconds. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000, LEAD_NS = 40000000, NS_PER_GAINED_NS = 2500 };

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    const char *start = getenv("CLOCK_START");
    if (!start || (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME))
        return result;
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    int64_t elapsed = (now.tv_sec - strtol(start, NULL, 10)) * NS_PER_SECOND + now.tv_nsec;
    int64_t wrong = time->tv_sec * NS_PER_SECOND + time->tv_nsec + elapsed / NS_PER_GAINED_NS +
                    (clock == CLOCK_REALTIME ? LEAD_NS : 0);
    *time = (struct timespec){wrong / NS_PER_SECOND, wrong % NS_PER_SECOND};
    return result;
}
