#include "tests/support/reference/model.h"

#include "model/short_names.h"
#include "tests/support/check.h"

static void add_region(struct definitions *definitions, const char *name, const char *mangled_name,
                       const char *file, enum group group) {
    array_push(&definitions->regions,
               (struct region){.name = string_copy(name),
                               .mangled_name = string_copy(mangled_name ? mangled_name : name),
                               .file = string_copy(file),
                               .group = group});
}

static void add_rank(struct definitions *definitions, uint32_t node, bool has_gpu) {
    uint32_t rank = (uint32_t)definitions->ranks.count;
    array_push(&definitions->ranks,
               (struct rank){NULL, node, (uint32_t)definitions->lanes.count, has_gpu ? 2 : 1, 0});
    array_push(&definitions->lanes, (struct lane){.rank = rank, .kind = LANE_THREAD});
    if (has_gpu)
        array_push(&definitions->lanes, (struct lane){.rank = rank, .kind = LANE_GPU});
}

struct definitions model_definitions(void) {
    struct definitions definitions = {.ticks_per_second = 1000000000};
    for (uint32_t i = 0; i < BUILT_IN_REGIONS; i++)
        add_region(&definitions, "(built in)", NULL, "", GROUP_APPLICATION);
    add_region(&definitions, "main", NULL, "/src/main.c", GROUP_APPLICATION);
    add_region(&definitions, "ns::solve(int, double)", "_ZN2ns5solveEid", "/src/lib/solver.cpp",
               GROUP_APPLICATION);
    add_region(&definitions, "operator[]", NULL, "/usr/include/vector", GROUP_APPLICATION);
    add_region(&definitions, "MPI_Send", NULL, "", GROUP_MPI);
    add_region(&definitions, "!$omp barrier", NULL, "/src/main.c", GROUP_OPENMP);
    add_region(&definitions, "write", NULL, "", GROUP_IO);
    add_region(&definitions, "axpy", NULL, "/src/lib/axpy.cu", GROUP_KERNEL);
    shorten_region_names(&definitions);
    array_push(&definitions.nodes, string_copy("n01"));
    array_push(&definitions.nodes, string_copy("n02"));
    for (uint32_t rank = 0; rank < 4; rank++)
        add_rank(&definitions, rank / 2, rank == 0 || rank == 3);
    array_push(&definitions.communicators,
               (struct communicator){.name = string_copy("MPI_COMM_WORLD")});
    array_push(&definitions.communicators, (struct communicator){.name = string_copy("row 1")});
    return definitions;
}

const char *model_kept_regions(const struct filter_text *text, const struct filter_file *file,
                               buffer *warnings) {
    static char letters[MODEL_REGIONS];
    struct definitions definitions = model_definitions();
    struct error error;
    struct filter *filter = filter_new(&definitions, text, file, warnings, &error);
    if (!filter)
        check_failed(__FILE__, __LINE__, "%s", error.message);
    const struct filter_predicate *predicate = predicate_of_filters(filter);
    struct paths *paths = paths_new();
    size_t count = 0;
    for (uint32_t region = BUILT_IN_REGIONS; region < MODEL_REGIONS; region++)
        if (predicate->keeps_call(predicate->context,
                                  &(struct call_facts){.paths = paths, .region = region}))
            letters[count++] = definitions.regions.items[region].name[0];
    letters[count] = '\0';
    paths_free(paths);
    filter_free(filter);
    definitions_free(&definitions);
    return letters;
}
