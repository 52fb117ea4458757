#include "mpi/mpi_process_group.h"

#include <mpi.h>
#include <string.h>

/* MPI counts in ints, so bytes travel in blocks. */
enum { BLOCK = 256 };

static size_t blocks_for(size_t bytes) {
    return (bytes + BLOCK - 1) / BLOCK;
}

static MPI_Datatype new_block_type(void) {
    MPI_Datatype type;
    MPI_Type_contiguous(BLOCK, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}

/* One side of an exchange, with the members' buffers one after another. */
struct side {
    int *counts;
    int *starts;
    uint8_t *blocks;
};

static struct side side_new(const struct process_group *processes, const uint64_t *sizes) {
    struct side side = {memory_new(processes->size, sizeof(int)),
                        memory_new(processes->size, sizeof(int)), NULL};
    size_t total = 0;
    for (uint32_t member = 0; member < processes->size; member++) {
        side.starts[member] = (int)total;
        side.counts[member] = (int)blocks_for(sizes[member]);
        total += blocks_for(sizes[member]);
        if (total > INT32_MAX)
            memory_exhausted();
    }
    side.blocks = memory_new(total, BLOCK);
    return side;
}

static uint8_t *member_buffer_in(const struct side *side, uint32_t member) {
    return side->blocks + (size_t)side->starts[member] * BLOCK;
}

static void side_free(struct side *side) {
    free(side->counts);
    free(side->starts);
    free(side->blocks);
}

static void exchange(const struct process_group *processes, byte_array *sent,
                     byte_array *received) {
    uint64_t *sent_sizes = memory_new(processes->size, sizeof *sent_sizes);
    uint64_t *sizes = memory_new(processes->size, sizeof *sizes);
    for (uint32_t member = 0; member < processes->size; member++)
        sent_sizes[member] = sent[member].count;
    MPI_Alltoall(sent_sizes, 1, MPI_UINT64_T, sizes, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    struct side out = side_new(processes, sent_sizes);
    for (uint32_t member = 0; member < processes->size; member++) {
        if (sent[member].count > 0)
            memcpy(member_buffer_in(&out, member), sent[member].items, sent[member].count);
        array_free(&sent[member]);
    }
    struct side in = side_new(processes, sizes);
    MPI_Datatype block = new_block_type();
    MPI_Alltoallv(out.blocks, out.counts, out.starts, block, in.blocks, in.counts, in.starts, block,
                  MPI_COMM_WORLD);
    MPI_Type_free(&block);
    side_free(&out);
    for (uint32_t member = 0; member < processes->size; member++)
        received[member] =
            (byte_array){memory_copy(member_buffer_in(&in, member), sizes[member], 1),
                         sizes[member], sizes[member]};
    side_free(&in);
    free(sent_sizes);
    free(sizes);
}

static void broadcast(const struct process_group *processes, byte_array *bytes) {
    uint64_t size = bytes->count;
    MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    uint8_t *blocks = memory_new(blocks_for(size), BLOCK);
    if (process_group_leads(processes) && size > 0)
        memcpy(blocks, bytes->items, size);
    MPI_Datatype block = new_block_type();
    MPI_Bcast(blocks, (int)blocks_for(size), block, 0, MPI_COMM_WORLD);
    MPI_Type_free(&block);
    array_free(bytes);
    *bytes = (byte_array){blocks, size, size};
}

struct process_group mpi_process_group(void) {
    int member = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &member);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return (struct process_group){(uint32_t)member, (uint32_t)size, exchange, broadcast};
}
