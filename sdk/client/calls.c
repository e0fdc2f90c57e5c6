#include "sdk/client/calls.h"

#include "protocol/schema/call.h"
#include "sdk/client/decoder.h"
#include "sdk/client/report.h"
#include "sdk/client/showing.h"

static size_t call_count(const struct calls *calls)
{
    return calls->list.size / sizeof(struct pending_call);
}

static struct pending_call *call_at(const struct calls *calls, size_t index)
{
    return (struct pending_call *)calls->list.data + index;
}

/* Reading ------------------------------------------------------------------------------------- */

void calls_read(struct decoder *decoder, struct pending_call call, size_t size)
{
    struct calls *calls = &decoder->scene->calls;
    const uint8_t *args = read_span(&decoder->in, size);
    call.args_offset = calls->args.size;
    call.args_size = size;
    if (require(decoder, decoder->has_frame && call.slot < MAX_CHANNELS))
        require_memory(decoder, buffer_append(&calls->args, args, size) &&
                                    buffer_append(&calls->list, &call, sizeof call));
}

void calls_match(struct decoder *decoder)
{
    struct calls *calls = &decoder->scene->calls;
    for (size_t i = calls->waiting; i < call_count(calls) && !decoder->in.failed; i++) {
        struct pending_call *call = call_at(calls, i);
        struct throng_replica *replica = replicas_find(&decoder->scene->replicas, call->guid);
        if (!replica || replica->slot != call->slot || replica->frame < call->frame) {
            require(decoder, !call->reliable);
            continue;
        }
        const uint8_t *args = calls->args.data + call->args_offset;
        require(decoder, call_check(replica->cls, call->rpc, false, args, call->args_size, NULL));
        call->replica = replica;
    }
}

/* Running ------------------------------------------------------------------------------------- */

static void run(const struct scene *scene, const struct pending_call *call,
                struct throng_replica *replica)
{
    if (!scene->callbacks.called)
        return;
    struct throng_value args[MAX_RPC_ARGS];
    size_t count =
        call_load(replica->cls, call->rpc, scene->calls.args.data + call->args_offset, args);
    scene->callbacks.called(scene->user, replica, call->rpc, args, count);
}

/* A replica that ended unseen is shown just for its calls, unless its actor has come back. */
static bool run_on_ended(struct scene *scene, const struct pending_call *call)
{
    struct throng_replica *ended = call->replica;
    struct throng_replica *returned = replicas_find_shown(&scene->replicas, ended->guid);
    if (returned && returned->cls == ended->cls) {
        run(scene, call, returned);
    } else if (ended->showing == SHOWN || showing_may_pass(scene, ended)) {
        if (ended->showing != SHOWN)
            report_passing(scene, ended);
        scene->replicas.passing = ended;
        run(scene, call, ended);
        scene->replicas.passing = NULL;
    } else {
        return false;
    }
    if (--ended->waiting_calls == 0) {
        report_despawn(scene, ended);
        replica_retire(ended, &scene->replicas.kept);
    }
    return true;
}

/* False if it must wait. */
static bool try_to_run(struct scene *scene, const struct pending_call *call, bool has_waited)
{
    struct throng_replica *replica = call->replica;
    if (!replicas_hold(&scene->replicas, replica))
        return run_on_ended(scene, call);
    if (replica->showing == SHOWN) {
        replica->waiting_calls -= has_waited;
        run(scene, call, replica);
        return true;
    }
    replica->waiting_calls += call->reliable && !has_waited;
    return !call->reliable;
}

bool calls_run(struct scene *scene, bool all)
{
    struct calls *calls = &scene->calls;
    size_t waited = calls->waiting;
    if (all)
        calls->waiting = calls->waiting_bytes = 0;
    for (size_t i = calls->waiting; i < call_count(calls); i++) {
        struct pending_call call = *call_at(calls, i);
        if (!call.replica || try_to_run(scene, &call, i < waited))
            continue;
        memmove(calls->args.data + calls->waiting_bytes, calls->args.data + call.args_offset,
                call.args_size);
        call.args_offset = calls->waiting_bytes;
        calls->waiting_bytes += call.args_size;
        *call_at(calls, calls->waiting++) = call;
    }
    calls->list.size = calls->waiting * sizeof(struct pending_call);
    calls->args.size = calls->waiting_bytes;
    return calls->waiting <= MAX_WAITING_CALLS && calls->waiting_bytes <= MAX_WAITING_BYTES;
}

void calls_free(struct scene *scene)
{
    struct calls *calls = &scene->calls;
    for (size_t i = 0; i < calls->waiting; i++) {
        struct throng_replica *replica = call_at(calls, i)->replica;
        if (--replica->waiting_calls == 0 && !replicas_hold(&scene->replicas, replica))
            replica_free(replica);
    }
    buffer_free(&calls->list);
    buffer_free(&calls->args);
}
