/* Runs in Open MPI's mpirun and its daemons, and gives each rank the recorder's variables. A daemon
 * on another node lacks them, and `mpirun -x` may have replaced them. Since the launcher itself
 * still finds and starts the program, whatever it would start, starts. */
#include "record/interpose.h"
#include "record/recorder.h"

#include <alloca.h>
#include <stdlib.h>
#include <unistd.h>

DEFINE_NEXT(execve)

static const char rank_variable[] = "OMPI_COMM_WORLD_RANK";
static bool is_a_rank;

__attribute__((constructor)) static void look_at_environment(void) {
    is_a_rank = getenv(rank_variable) != NULL;
}

/* The place of the variable that `name` begins with, or that of the final NULL. */
static size_t place_of(char *const *variables, const char *name) {
    size_t length = strcspn(name, "=");
    size_t place = 0;
    while (variables[place] &&
           (strncmp(variables[place], name, length) != 0 || variables[place][length] != '='))
        place++;
    return place;
}

static bool is_named(const char *variable, const char *name) {
    return strncmp(variable, name, strlen(name)) == 0 && variable[strlen(name)] == '=';
}

/* Both are NAME=VALUE. Writes at `text` the list that has both values, and returns its end. The
 * user's preloads come before ours, and our folder of libraries before the user's. */
static char *join_lists(char *text, const char *theirs, const char *ours) {
    bool ours_lead = is_named(ours, "LD_LIBRARY_PATH");
    const char *second = strchr(ours_lead ? theirs : ours, '=') + 1;
    text = stpcpy(text, ours_lead ? ours : theirs);
    return stpcpy(*second ? stpcpy(text, ":") : text, second) + 1;
}

/* `variables` has room for one more for each twin, and `text` for the lists that are joined. */
static void add_twins(char **variables, char *const *given, char *text) {
    for (; *given; given++) {
        if (strncmp(*given, FORWARDED_PREFIX, strlen(FORWARDED_PREFIX)) != 0 ||
            !strchr(*given, '='))
            continue;
        char *ours = *given + strlen(FORWARDED_PREFIX);
        char **place = &variables[place_of(variables, ours)];
        bool is_list = is_named(ours, "LD_PRELOAD") || is_named(ours, "LD_LIBRARY_PATH");
        if (!*place) {
            *place = ours;
        } else if (is_list && !strstr(*place, strchr(ours, '=') + 1)) {
            char *joined = text;
            text = join_lists(text, *place, ours);
            *place = joined;
        }
    }
}

/* It runs between fork and exec in a process with threads, and so must not use the heap. */
EXPORTED int execve(const char *path, char *const argv[], char *const envp[]) {
    if (is_a_rank || !envp || !envp[place_of(envp, rank_variable)])
        return next_execve()(path, argv, envp);
    size_t count = 0;
    size_t bytes = 1;
    for (; envp[count]; count++)
        bytes += strstr(envp[count], "LD_") ? strlen(envp[count]) + 2 : 0;
    size_t size = (2 * count + 1) * sizeof *envp;
    char **variables = memset(alloca(size), 0, size);
    memcpy(variables, envp, count * sizeof *envp);
    add_twins(variables, envp, alloca(bytes));
    return next_execve()(path, argv, variables);
}
