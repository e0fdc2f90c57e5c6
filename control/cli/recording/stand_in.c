#include "control/cli/recording/stand_in.h"

#include "control/cli/interrupt.h"
#include "protocol/base/random.h"
#include "protocol/operation_sizes.h"

enum {
    HEARD_STEP_BYTES = 64 << 10,
    LONG_WAIT_US = 100 * US_PER_MS,
    JOINER_BYTES = 8 + 8,
};

static bool lacks_memory(struct throng_error *error)
{
    return FAIL(error, THRONG_NO_MEMORY, "out of memory");
}

static bool hear(void *context, enum feed_type type, struct reader fields,
                 struct throng_error *error)
{
    struct stand_in *stand_in = context;
    if (type == FEED_JOINED && reader_left(&fields) >= JOINER_BYTES)
        return buffer_append(&stand_in->joiners, fields.at, JOINER_BYTES) || lacks_memory(error);
    if (type == FEED_KEPT_CALL)
        stand_in->last_call = read_u64(&fields);
    stand_in->is_greeted |= type == FEED_GREETED;
    if (type != FEED_COMMITTED)
        return true;
    stand_in->is_answered = !--stand_in->unanswered;
    for (read_u64(&fields); read_span(&fields, sizeof(uint64_t));)
        stand_in->lost_spawns += !read_u64(&fields);
    return true;
}

bool stand_in_open(struct stand_in *stand_in, const char *name, struct throng_error *error)
{
    *stand_in = (struct stand_in){.line = {.hear = hear, .context = stand_in}, .is_answered = true};
    return line_open(&stand_in->line, INTENT_FRESH, name, error) &&
           line_await(&stand_in->line, &stand_in->is_greeted, error);
}

void stand_in_close(struct stand_in *stand_in)
{
    line_close(&stand_in->line);
    map_free(&stand_in->spaces);
    buffer_free(&stand_in->joiners);
}

void stand_in_renew(struct stand_in *stand_in)
{
    struct random random = random_from_system();
    stand_in->world_id = random_u64(&random) | 1;
}

/* Answering ----------------------------------------------------------------------------------- */

static uint8_t *begin_commit(struct stand_in *stand_in, size_t size, struct throng_error *error)
{
    stand_in->unanswered++;
    stand_in->is_answered = false;
    return line_begin(&stand_in->line, FEED_COMMIT, size, error);
}

static size_t answers_size(const struct stand_in *stand_in)
{
    return stand_in->joiners.size / JOINER_BYTES * ADMIT_BYTES +
           (stand_in->last_call ? CONSUMED_BYTES : 0);
}

static uint8_t *put_answers(struct stand_in *stand_in, uint8_t *at)
{
    for (size_t i = 0; i < stand_in->joiners.size; i += JOINER_BYTES) {
        const uint8_t *joiner = stand_in->joiners.data + i;
        uint64_t client_id = load_uint(joiner + 8, 8);
        at = put_u64(put_u64(put_u8(at, OPERATION_ADMIT), client_id), load_uint(joiner, 8));
        at = put_u32(at, map_get(&stand_in->spaces, client_id) + 1);
    }
    if (stand_in->last_call)
        at = put_u64(put_u8(at, OPERATION_CONSUMED), stand_in->last_call);
    stand_in->joiners.size = stand_in->last_call = 0;
    return at;
}

static bool say_heard(struct stand_in *stand_in, struct throng_error *error)
{
    struct line *line = &stand_in->line;
    if (line->heard - stand_in->told_heard < HEARD_STEP_BYTES)
        return true;
    uint8_t *at = line_begin(line, FEED_HEARD, sizeof line->heard, error);
    if (at)
        put_u64(at, stand_in->told_heard = line->heard);
    return at;
}

/* Answers go with the next frame, unless that is long in coming. */
bool stand_in_idle(struct stand_in *stand_in, uint64_t until_us, struct throng_error *error)
{
    for (uint64_t now_us; !interrupt_has_come() && (now_us = line_clock_us()) < until_us;) {
        if (stand_in->has_committed && answers_size(stand_in) && until_us - now_us > LONG_WAIT_US) {
            uint8_t *at = begin_commit(stand_in, answers_size(stand_in), error);
            if (!at)
                return false;
            put_answers(stand_in, at);
        }
        if (!say_heard(stand_in, error) || !line_carry(&stand_in->line, until_us, error))
            return false;
    }
    return true;
}

/* Committing ---------------------------------------------------------------------------------- */

/* A second pass has the same classes, which a stream declares once. */
static bool send_preface(struct stand_in *stand_in, struct reader preface,
                         struct throng_error *error)
{
    enum feed_type type;
    for (struct reader in; feed_cut(&preface, SIZE_MAX, &type, &in) == FEED_CUT_WHOLE;) {
        struct reader rest = in;
        if (type == FEED_DECLARE && read_u16(&rest) < stand_in->declared_count)
            continue;
        stand_in->declared_count += type == FEED_DECLARE;
        uint8_t *at = line_begin(&stand_in->line, type, reader_left(&in), error);
        if (!at)
            return false;
        put_bytes(at, in.at, reader_left(&in));
    }
    return true;
}

static bool note_spaces(struct map *spaces, struct reader operations)
{
    for (struct operation operation; reel_next_opening(&operations, &operation);) {
        if (operation.type == OPERATION_WHOLE)
            map_free(spaces);
        if (operation.type != OPERATION_SET_CLIENT_TRAIT ||
            operation.which != THRONG_CLIENT_TRAIT_SPACE)
            continue;
        if (!(uint32_t)operation.value)
            map_remove(spaces, operation.client_id);
        else if (!map_put(spaces, operation.client_id, (uint32_t)operation.value - 1))
            return false;
    }
    return true;
}

static bool flush(struct stand_in *stand_in, struct throng_error *error)
{
    struct line *line = &stand_in->line;
    return say_heard(stand_in, error) && line_await(line, &line->is_sent, error);
}

bool stand_in_commit(struct stand_in *stand_in, const struct reel_frame *frame, uint64_t stamp_us,
                     struct throng_error *error)
{
    size_t size = reader_left(&frame->operations);
    if (!note_spaces(&stand_in->spaces, frame->operations))
        return lacks_memory(error);
    uint8_t *start =
        send_preface(stand_in, frame->preface, error)
            ? begin_commit(stand_in, size + answers_size(stand_in) + (stamp_us ? TIME_BYTES : 0),
                           error)
            : NULL;
    if (!start)
        return false;
    uint8_t *at = put_answers(stand_in, put_bytes(start, frame->operations.at, size));
    if (stamp_us)
        put_u64(put_u8(at, OPERATION_TIME), stamp_us);
    if (size >= WHOLE_BYTES && *start == OPERATION_WHOLE && load_uint(start + 1, 8))
        put_u64(start + 1, stand_in->world_id);
    stand_in->has_committed = true;
    return flush(stand_in, error);
}

bool stand_in_finish(struct stand_in *stand_in, struct throng_error *error)
{
    return line_await(&stand_in->line, &stand_in->is_answered, error);
}
