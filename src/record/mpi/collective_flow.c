/* The memory that collectives read and write. Arguments that MPI ignores on a rank may be anything,
 * and are not touched. Declared in flow.h. */
#include "record/mpi/flow.h"

#include "record/mpi/layouts.h"

#include <stdlib.h>

static void count_block(const struct call_type *by, struct spread spread, int peer, bool is_write) {
    MPI_Count count = count_of_block(spread.blocks, peer);
    MPI_Datatype type = type_of_block(spread.blocks, peer);
    if (count <= 0 || !is_type(type))
        return;
    int64_t offset =
        spread.displacements.items ? number_at(spread.displacements, peer) : peer * count;
    if (!spread.is_in_bytes)
        offset *= extent_of(type);
    count_buffer(by, (uintptr_t)spread.buffer + (uint64_t)offset, count, type, is_write);
}

static void read_one(const struct call_type *by, struct spread spread) {
    count_block(by, spread, 0, false);
}

static void write_one(const struct call_type *by, struct spread spread) {
    count_block(by, spread, 0, true);
}

/* With `is_in_place`, the rank's own block stays where it is. */
static void count_blocks(const struct call_type *by, struct communicator used, struct spread spread,
                         bool is_in_place, bool is_write) {
    for (int peer = 0; peer < used.peers; peer++)
        if (!is_in_place || peer != used.rank)
            count_block(by, spread, peer, is_write);
}

void broadcasts(const struct call_type *by, MPI_Comm comm, int root, struct spread data) {
    struct communicator used = communicator_of(comm);
    if (is_root(used, root))
        read_one(by, data);
    else if (is_leaf(used, root))
        write_one(by, data);
}

void reduces(const struct call_type *by, MPI_Comm comm, int root, struct spread out,
             struct spread in) {
    struct communicator used = communicator_of(comm);
    if (is_leaf(used, root))
        read_one(by, IS_IN_PLACE(out.buffer) ? in : out);
    if (is_root(used, root))
        write_one(by, in);
}

void scatters(const struct call_type *by, MPI_Comm comm, int root, struct spread out,
              struct spread in) {
    struct communicator used = communicator_of(comm);
    if (is_root(used, root))
        count_blocks(by, used, out, !used.is_inter && IS_IN_PLACE(in.buffer), false);
    if (is_leaf(used, root) && !IS_IN_PLACE(in.buffer))
        write_one(by, in);
}

void gathers(const struct call_type *by, MPI_Comm comm, int root, struct spread out,
             struct spread in) {
    struct communicator used = communicator_of(comm);
    if (is_leaf(used, root) && !IS_IN_PLACE(out.buffer))
        read_one(by, out);
    if (is_root(used, root))
        count_blocks(by, used, in, !used.is_inter && IS_IN_PLACE(out.buffer), true);
}

void gathers_for_all(const struct call_type *by, MPI_Comm comm, struct spread out,
                     struct spread in) {
    struct communicator used = communicator_of(comm);
    if (IS_IN_PLACE(out.buffer))
        count_block(by, in, used.rank, false);
    else
        read_one(by, out);
    count_blocks(by, used, in, IS_IN_PLACE(out.buffer), true);
}

void exchanges(const struct call_type *by, MPI_Comm comm, struct spread out, struct spread in) {
    struct communicator used = communicator_of(comm);
    bool is_in_place = IS_IN_PLACE(out.buffer);
    count_blocks(by, used, is_in_place ? in : out, is_in_place, false);
    count_blocks(by, used, in, is_in_place, true);
}

void reduces_for_all(const struct call_type *by, MPI_Comm comm, bool is_exclusive,
                     struct spread out, struct spread in) {
    read_one(by, IS_IN_PLACE(out.buffer) ? in : out);
    if (!is_exclusive || communicator_of(comm).rank > 0)
        write_one(by, in);
}

void reduces_and_scatters(const struct call_type *by, MPI_Comm comm, const void *out_buffer,
                          const void *in_buffer, struct blocks blocks) {
    struct communicator used = communicator_of(comm);
    int64_t total = 0;
    for (int rank = 0; rank < used.size; rank++)
        total += count_of_block(blocks, rank);
    count_buffer(by, (uintptr_t)(IS_IN_PLACE(out_buffer) ? in_buffer : out_buffer), total,
                 blocks.type, false);
    if (used.number)
        count_buffer(by, (uintptr_t)in_buffer, count_of_block(blocks, used.rank), blocks.type,
                     true);
}

void meets_neighbours(const struct call_type *by, MPI_Comm comm, bool has_one_block,
                      struct spread out, struct spread in) {
    struct neighbours around = neighbours_of(comm);
    if (has_one_block && around.destination_count > 0)
        read_one(by, out);
    for (int i = 0; !has_one_block && i < around.destination_count; i++)
        if (around.destinations[i] != MPI_PROC_NULL)
            count_block(by, out, i, false);
    for (int i = 0; i < around.source_count; i++)
        if (around.sources[i] != MPI_PROC_NULL)
            count_block(by, in, i, true);
    free(around.sources);
}
