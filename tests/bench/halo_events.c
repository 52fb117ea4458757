/* One rank's events. All times are functions of the rank and the iteration, so a rank knows when
 * its neighbours send without their being simulated beside it. */
#include "halo.h"

enum { CALLS_PER_ITERATION = 12, FIXED_CALLS = 6, ITERATIONS_PER_PHASE = 1000 };
enum { SLOW_RANK = 1, SLOW_CALL = 2, SLOWDOWN = 4 };
enum { NETWORK_LATENCY = 1500, SMALLEST_HALO_BYTES = 4096, HALO_SIZES = 4, REDUCED_BYTES = 8 };

/* A message's tag is the side that it is sent to. */
enum side { LEFT, RIGHT, SIDES };

struct kernel_call {
    uint32_t region;
    uint64_t work;
    bool calls_lookup;
};

struct recorder {
    OTF2_EvtWriter *events;
    uint32_t rank;
    uint32_t neighbours[SIDES];
    uint64_t iteration;
    uint64_t last_time; /* true time, not the rank's clock */
};

/* The output function of SplitMix64. */
static uint64_t scramble(uint64_t bits) {
    bits ^= bits >> 30;
    bits *= UINT64_C(0xbf58476d1ce4e5b9);
    bits ^= bits >> 27;
    bits *= UINT64_C(0x94d049bb133111eb);
    bits ^= bits >> 31;
    return bits;
}

static struct kernel_call plan_call(uint32_t rank, uint64_t iteration, uint32_t index) {
    /* The later calls change kernels from phase to phase, so that an overview is not uniform. */
    uint64_t phase = iteration / ITERATIONS_PER_PHASE;
    uint64_t kernel = index < FIXED_CALLS ? index : (7 * phase + 3 * index) % KERNEL_COUNT;

    uint32_t rank_seed = 8191 * rank;
    uint64_t work = 8000 + scramble(1000003 * iteration + rank_seed + index) % 3000;
    if (rank == SLOW_RANK && index == SLOW_CALL)
        work *= SLOWDOWN;

    return (struct kernel_call){
        .region = REGION_FIRST_KERNEL + (uint32_t)kernel,
        .work = work,
        .calls_lookup = index % 2 == 1,
    };
}

static uint64_t halo_arrival(uint32_t sender, uint64_t iteration) {
    /* Up to the end of the second MPI_Isend, not counting the kernels' events. */
    enum { EVENTS_UNTIL_SENT = 16 };
    uint64_t events = EVENTS_UNTIL_SENT;
    uint64_t work = 0;
    for (uint32_t i = 0; i < CALLS_PER_ITERATION; i++) {
        struct kernel_call call = plan_call(sender, iteration, i);
        events += call.calls_lookup ? 4 : 2;
        work += call.work;
    }
    return iteration_start(iteration) + events * EVENT_GAP + work + NETWORK_LATENCY;
}

static OTF2_TimeStamp next_timestamp(struct recorder *recorder) {
    recorder->last_time += EVENT_GAP;
    return recorder->last_time - clock_lag_of(recorder->rank);
}

static void record_enter(struct recorder *recorder, uint32_t region) {
    OTF2_EvtWriter_Enter(recorder->events, NULL, next_timestamp(recorder), local_id_of(region));
}

static void record_leave(struct recorder *recorder, uint32_t region) {
    OTF2_EvtWriter_Leave(recorder->events, NULL, next_timestamp(recorder), local_id_of(region));
}

static void record_kernel(struct recorder *recorder, struct kernel_call call) {
    record_enter(recorder, call.region);
    if (call.calls_lookup) {
        record_enter(recorder, REGION_LOOKUP);
        record_leave(recorder, REGION_LOOKUP);
    }
    recorder->last_time += call.work;
    record_leave(recorder, call.region);
}

static uint64_t halo_bytes(const struct recorder *recorder) {
    return (uint64_t)SMALLEST_HALO_BYTES << (recorder->iteration % HALO_SIZES);
}

static uint64_t receive_request(const struct recorder *recorder, enum side side) {
    return recorder->iteration * 2 * SIDES + side;
}

static uint64_t send_request(const struct recorder *recorder, enum side side) {
    return receive_request(recorder, side) + SIDES;
}

static void record_irecv(struct recorder *recorder, enum side side) {
    record_enter(recorder, REGION_IRECV);
    OTF2_EvtWriter_MpiIrecvRequest(recorder->events, NULL, next_timestamp(recorder),
                                   receive_request(recorder, side));
    record_leave(recorder, REGION_IRECV);
}

static void record_isend(struct recorder *recorder, enum side side) {
    record_enter(recorder, REGION_ISEND);
    OTF2_EvtWriter_MpiIsend(recorder->events, NULL, next_timestamp(recorder),
                            recorder->neighbours[side], WORLD_COMM, side, halo_bytes(recorder),
                            send_request(recorder, side));
    record_leave(recorder, REGION_ISEND);
}

static void record_completions(struct recorder *recorder, enum side side) {
    uint32_t sender = recorder->neighbours[side];
    uint32_t tag = side == LEFT ? RIGHT : LEFT;
    uint64_t arrival = halo_arrival(sender, recorder->iteration);
    if (recorder->last_time < arrival)
        recorder->last_time = arrival;
    OTF2_EvtWriter_MpiIrecv(recorder->events, NULL, next_timestamp(recorder), sender, WORLD_COMM,
                            tag, halo_bytes(recorder), receive_request(recorder, side));
    OTF2_EvtWriter_MpiIsendComplete(recorder->events, NULL, next_timestamp(recorder),
                                    send_request(recorder, side));
}

static void record_allreduce(struct recorder *recorder) {
    /* The collective's end and two leaves, the last of them at the very end of the iteration. */
    enum { EVENTS_AFTER_WAIT = 3 };
    record_enter(recorder, REGION_ALLREDUCE);
    OTF2_EvtWriter_MpiCollectiveBegin(recorder->events, NULL, next_timestamp(recorder));
    recorder->last_time = iteration_start(recorder->iteration + 1) - EVENTS_AFTER_WAIT * EVENT_GAP;
    OTF2_EvtWriter_MpiCollectiveEnd(recorder->events, NULL, next_timestamp(recorder),
                                    OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD_COMM, OTF2_UNDEFINED_UINT32,
                                    REDUCED_BYTES, REDUCED_BYTES);
    record_leave(recorder, REGION_ALLREDUCE);
}

static void record_iteration(struct recorder *recorder) {
    record_enter(recorder, REGION_ITERATE);

    record_enter(recorder, REGION_COMPUTE);
    for (uint32_t i = 0; i < CALLS_PER_ITERATION; i++)
        record_kernel(recorder, plan_call(recorder->rank, recorder->iteration, i));
    record_leave(recorder, REGION_COMPUTE);

    record_enter(recorder, REGION_EXCHANGE);
    record_irecv(recorder, LEFT);
    record_irecv(recorder, RIGHT);
    record_isend(recorder, LEFT);
    record_isend(recorder, RIGHT);
    record_enter(recorder, REGION_WAITALL);
    record_completions(recorder, LEFT);
    record_completions(recorder, RIGHT);
    record_leave(recorder, REGION_WAITALL);
    record_leave(recorder, REGION_EXCHANGE);

    record_allreduce(recorder);
    record_leave(recorder, REGION_ITERATE);
}

void write_rank_events(OTF2_EvtWriter *events, const struct workload *workload, uint32_t rank) {
    uint32_t last_rank = workload->ranks - 1;
    struct recorder recorder = {
        .events = events,
        .rank = rank,
        .neighbours[LEFT] = rank == 0 ? last_rank : rank - 1,
        .neighbours[RIGHT] = rank == last_rank ? 0 : rank + 1,
        .last_time = RUN_START - EVENT_GAP,
    };
    record_enter(&recorder, REGION_MAIN);
    for (; recorder.iteration < workload->iterations; recorder.iteration++)
        record_iteration(&recorder);
    record_leave(&recorder, REGION_MAIN);
}
