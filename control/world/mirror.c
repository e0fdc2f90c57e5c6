#include "control/world/mirror.h"

#include "control/world/parts.h"
#include "protocol/base/error.h"
#include "protocol/schema/definition.h"

bool told_frame_read(struct reader *messages, struct told_frame *frame)
{
    enum feed_type type;
    struct reader in;
    if (feed_cut(messages, SIZE_MAX, &type, &in) != FEED_CUT_WHOLE || type != FEED_FRAME)
        return false;
    frame->number = read_u64(&in);
    frame->time_us = read_u64(&in);
    frame->operations = in;
    return !in.failed && !(frame->number >> FRAME_BITS);
}

void mirror_open(struct world *world)
{
    assert(sequencer_is_blank(&world->sequencer));
    world->mirror.source = world_attach(world, &(struct source_events){0});
    inheritance_claim_all(&world->sequencer);
}

void mirror_close(struct world *world)
{
    world_detach(world, world->mirror.source);
    world->mirror.source = NULL;
}

/* Originals ----------------------------------------------------------------------------------- */

void mirror_change_original(struct world *world)
{
    struct source *source = world->mirror.source;
    sequencer_forget_source(&world->sequencer, source);
    for (uint32_t i = 0; i < source->binding_capacity; i++)
        source->bindings[i].handle = 0;
    source->classes.count = 0;
    world->mirror.offset_us = 0;
}

/* A WHOLE commit ends or restates only what has a handle, and frees them all. So any will do. */
static void bind_the_unclaimed(struct sequencer *sequencer, struct source *source)
{
    uint32_t spare = 0;
    for (uint32_t index = 0; index < sequencer->actor_end; index++) {
        struct tracked *actor = &sequencer->actors[index];
        if (!actor->guid || actor->source)
            continue;
        while (spare < source->binding_capacity && source->bindings[spare].handle)
            spare++;
        MUST_GROW(source->bindings, source->binding_capacity, spare + 1);
        source->bindings[spare] = (struct binding){handle_make(spare, 0), index, actor->cls};
        actor->source = source;
        actor->handle_index = spare;
    }
}

bool mirror_is_foreign(const struct world *world, uint64_t world_id)
{
    return world->mirror.has_had_actors && world_id != world->sequencer.world_id;
}

void mirror_adopt(struct world *world, uint64_t world_id, uint64_t now_us)
{
    static const uint8_t nothing[1 + 8 + 8] = {OPERATION_WHOLE};
    struct told_frame clearing = {.operations = reader_of(nothing, sizeof nothing)};
    if (world_id == world->sequencer.world_id ||
        (world->mirror.has_had_actors &&
         mirror_take_frame(world, &clearing, now_us, NULL) != MIRROR_APPLIED))
        return;
    world->mirror.has_had_actors = false;
    world->sequencer.world_id = world_id;
    struct buffer *late = &world->sequencer.late_entries;
    buffer_advance(late, put_u64(put_u8(entry_begin(late), ENTRY_WORLD), world_id));
    news_of_adoption(world);
}

/* Passages ------------------------------------------------------------------------------------ */

static enum mirror_outcome declare(struct world *world, struct reader in,
                                   struct throng_error *error)
{
    struct source *source = world->mirror.source;
    uint32_t number = read_u16(&in);
    struct throng_class *told = definition_read(NULL, in.at, reader_left(&in), error);
    if (!told)
        return MIRROR_REFUSED;
    const struct throng_class *cls = world_add_class(world, told, error);
    if (!cls)
        return MIRROR_UNFIT;
    return number < source->classes.count || world_declare(world, source, number, cls, error)
               ? MIRROR_APPLIED
               : MIRROR_REFUSED;
}

enum mirror_outcome mirror_read_passage(struct world *world, struct reader passage,
                                        struct told_frame *frame, struct throng_error *error)
{
    enum feed_type type;
    for (struct reader rest = passage, in; feed_cut(&rest, SIZE_MAX, &type, &in) == FEED_CUT_WHOLE;
         passage = rest) {
        enum mirror_outcome outcome = MIRROR_APPLIED;
        if (type == FEED_DECLARE)
            outcome = declare(world, in, error);
        else if (type != FEED_ASSET)
            break;
        else if (!world_add_asset(world, (const char *)in.at, reader_left(&in), error))
            outcome = world_asset_at(world, MAX_ASSETS - 1) ? MIRROR_UNFIT : MIRROR_REFUSED;
        if (outcome != MIRROR_APPLIED)
            return outcome;
    }
    if (told_frame_read(&passage, frame) && !reader_left(&passage))
        return MIRROR_APPLIED;
    error_set(error, THRONG_INVALID, "a frame is malformed");
    return MIRROR_REFUSED;
}

/* An original that has had no commit has no time. */
static void keep_time(struct mirror *mirror, uint64_t time_us)
{
    if (!time_us)
        return;
    if (time_us + mirror->offset_us < mirror->time_us)
        mirror->offset_us = mirror->time_us - time_us;
    mirror->time_us = time_us + mirror->offset_us;
}

static enum mirror_outcome check_spawns(const struct world *world, const struct receipt *receipt,
                                        uint32_t actors_before, struct throng_error *error)
{
    uint32_t most = world->config.capacity.actors;
    for (uint32_t i = 0; i < receipt->spawned_count; i++) {
        if (receipt->spawned[i].guid)
            continue;
        if (actors_before + receipt->spawned_count <= most) {
            error_set(error, THRONG_CONFLICT, "one of its actors cannot be spawned");
            return MIRROR_ASTRAY;
        }
        error_set(error, THRONG_LIMIT, "it has more than %u actors; raise max_actors", most);
        return MIRROR_UNFIT;
    }
    return MIRROR_APPLIED;
}

enum mirror_outcome mirror_take_frame(struct world *world, const struct told_frame *frame,
                                      uint64_t now_us, struct throng_error *error)
{
    struct mirror *mirror = &world->mirror;
    size_t size = reader_left(&frame->operations);
    uint32_t actors_before = world->sequencer.actor_count;
    if (size && *frame->operations.at == OPERATION_WHOLE)
        bind_the_unclaimed(&world->sequencer, mirror->source);
    mirror->source->claims_count = true;
    mirror->frame = frame->number;
    keep_time(mirror, frame->time_us);

    struct receipt receipt;
    if (!world_commit(world, mirror->source, frame->operations.at, size, now_us, &receipt, error))
        return MIRROR_REFUSED;
    mirror->has_had_actors |= receipt.spawned_count != 0;
    return check_spawns(world, &receipt, actors_before, error);
}

/* Covering ------------------------------------------------------------------------------------ */

static void publish_nothing(void *context, const struct snapshot *snapshot)
{
    (void)context, (void)snapshot;
}

/* Shards still read a snapshot that has it. */
static void withhold(void *context, struct garbage *garbage)
{
    struct mirror *mirror = context;
    garbage->hook_space[0] = mirror->withheld;
    mirror->withheld = garbage;
}

void mirror_cover(struct world *world)
{
    world->mirror.hooks = world->config.hooks;
    world->config.hooks = (struct world_hooks){publish_nothing, withhold, &world->mirror};
}

void mirror_uncover(struct world *world)
{
    struct mirror *mirror = &world->mirror;
    world->config.hooks = mirror->hooks;
    mirror->hooks.publish(mirror->hooks.context, world_snapshot(world));
    for (struct garbage *garbage; (garbage = mirror->withheld);) {
        mirror->withheld = garbage->hook_space[0];
        mirror->hooks.retire(mirror->hooks.context, garbage);
    }
}

static struct view view_in(const struct snapshot *snapshot, struct view_ref ref)
{
    const struct view *view = snapshot_view(snapshot, ref.index);
    return view->version < ref.since ? (struct view){0} : *view;
}

uint32_t mirror_dismiss_moved(struct world *world, const struct snapshot *earlier)
{
    const struct roll *roll = &world->admission.roll;
    uint32_t count = 0;
    for (uint32_t index = roll->count; index--;) {
        uint64_t client_id = roll->members[index].client_id;
        struct view_ref ref = views_ref(roll->views, client_id);
        struct view then = view_in(earlier, ref), now = view_in(world_snapshot(world), ref);
        if (then.space != now.space || then.groups != now.groups)
            count += world_dismiss(world, client_id, THRONG_DISCONNECT_CUT_OFF);
    }
    return count;
}
