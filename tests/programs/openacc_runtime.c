/* Plays an OpenACC runtime that reports one compute construct. Its acc_device_t is DEVICE_TYPE. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

#ifndef DEVICE_TYPE
#define DEVICE_TYPE int32_t
#endif

enum { COMPUTE_START = 16, COMPUTE_END, EVENTS = 32 };

struct info {
    int event;
    int valid_bytes;
    int version;
    DEVICE_TYPE device_type;
    int device_number;
    int thread;
    ssize_t async;
    ssize_t queue;
    const char *file;
    const char *function;
    int lines[4];
};

typedef void handler(struct info *info, void *event_info, void *api_info);
typedef void registrar(int event, handler *function, int how);
typedef void library_start(registrar *add, registrar *remove, void *look_up);

static handler *handlers[EVENTS];

static void add_handler(int event, handler *function, int how) {
    (void)how;
    handlers[event] = function;
}

int main(void) {
    void *library = dlopen(getenv("ACC_PROFLIB"), RTLD_NOW);
    library_start *start = __extension__(library_start *) dlsym(library, "acc_register_library");
    start(add_handler, NULL, NULL);
    struct info info = {.valid_bytes = sizeof info,
                        .async = -1,
                        .queue = -1,
                        .file = "src/solver.c",
                        .function = "solve",
                        .lines = {42, 50, 40, 60}};
    for (info.event = COMPUTE_START; info.event <= COMPUTE_END; info.event++)
        handlers[info.event](&info, NULL, NULL);
    return 0;
}
