/* Calls from the appliance that have yet to run: those that wait, and then the payload's own. */
#pragma once

#include "protocol/base/buffer.h"

struct decoder;
struct scene;

/* What may wait for unseen replicas. */
enum {
    MAX_WAITING_CALLS = 4096,
    MAX_WAITING_BYTES = 1 << 20,
};

/* A call names its replica until the whole payload has been read. */
struct pending_call {
    uint64_t slot, guid, frame;
    struct throng_replica *replica; /* still NULL then: the call is dropped */
    size_t args_offset, args_size;
    uint8_t rpc;
    bool reliable;
};

/* All zero is empty. It owns the replicas that ended unseen while calls waited for them. */
struct calls {
    struct buffer list;
    struct buffer args;
    size_t waiting, waiting_bytes; /* the start of each, which earlier payloads left */
};

/* Copies `size` bytes of arguments from the decoder. */
void calls_read(struct decoder *decoder, struct pending_call call, size_t size);

/* After a payload's last message: gives each of its calls a replica, and checks the arguments. */
void calls_match(struct decoder *decoder);

/* Runs the payload's calls, and with `all` first those that wait. False if too many must wait. */
bool calls_run(struct scene *scene, bool all);

/* Before the replicas are freed. */
void calls_free(struct scene *scene);
