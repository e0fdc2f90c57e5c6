#include "control/cli/recording/reel.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "control/daemon/file.h"
#include "protocol/base/map.h"

enum {
    MAGIC_BYTES = sizeof REEL_MAGIC - 1,
    START_BYTES = MAGIC_BYTES + 2 + 2,
    LABEL_BYTES = 8 + 8 + 4,
    /* The size comes twice, so that damage to it is not taken for a cut. */
    HEAD_BYTES = 4 + 4,
    CHECKSUM_BYTES = 8,
};

/* The key is the block's number, so one that is missing or out of place shows too. */
static uint64_t checksum(const struct reel *reel, const uint8_t *data, size_t size)
{
    uint8_t key[MAP_SECRET_BYTES] = {0};
    put_u64(key, reel->blocks);
    return keyed_hash(key, data, size);
}

static uint64_t whole_frames(const struct reel *reel)
{
    return reel->blocks - (reel->blocks > 0);
}

static void pass_block(struct reel *reel, size_t size)
{
    reel->bytes += (reel->blocks++ ? 0 : START_BYTES) + HEAD_BYTES + size + CHECKSUM_BYTES;
}

/* Writing ------------------------------------------------------------------------------------- */

static bool write_block(struct reel *reel, const uint8_t *data, size_t size,
                        struct throng_error *error)
{
    uint8_t head[HEAD_BYTES], tail[CHECKSUM_BYTES];
    put_u32(put_u32(head, (uint32_t)size), ~(uint32_t)size);
    put_u64(tail, checksum(reel, data, size));
    if (fwrite(head, 1, sizeof head, reel->file) < sizeof head ||
        fwrite(data, 1, size, reel->file) < size ||
        fwrite(tail, 1, sizeof tail, reel->file) < sizeof tail || fflush(reel->file) != 0)
        return FAIL(error, THRONG_IO, "cannot write %s: %s; it has %" PRIu64 " whole frames",
                    reel->name, strerror(errno), whole_frames(reel));
    pass_block(reel, size);
    return true;
}

bool reel_write_label(struct reel *reel, struct throng_error *error)
{
    uint8_t start[START_BYTES], label[LABEL_BYTES];
    put_u16(put_u16(put_bytes(start, REEL_MAGIC, MAGIC_BYTES), REEL_VERSION), FEED_VERSION);
    put_u32(put_f64(put_u64(label, reel->label.unix_s), reel->label.tick_hz),
            reel->label.max_actors);
    fwrite(start, 1, sizeof start, reel->file); /* into an empty buffer, which the block flushes */
    return write_block(reel, label, sizeof label, error);
}

bool reel_write_frame(struct reel *reel, const uint8_t *messages, size_t size,
                      struct throng_error *error)
{
    assert(size && size <= MAX_BLOCK_BYTES);
    return write_block(reel, messages, size, error);
}

bool reel_write_end(struct reel *reel, struct throng_error *error)
{
    return write_block(reel, (const uint8_t *)"", 0, error);
}

/* Reading ------------------------------------------------------------------------------------- */

static enum reel_step fall_short(const struct reel *reel, struct throng_error *error)
{
    if (ferror(reel->file)) {
        error_set(error, THRONG_IO, "cannot read %s: %s", reel->name, strerror(errno));
        return REEL_FAILED;
    }
    if (!whole_frames(reel)) {
        error_set(error, THRONG_INVALID, "%s is cut short before the end of its first frame",
                  reel->name);
        return REEL_FAILED;
    }
    error_set(error, THRONG_IO, "%s is cut short after %" PRIu64 " whole frames", reel->name,
              whole_frames(reel));
    return REEL_CUT;
}

static enum reel_step damaged(const struct reel *reel, const char *how, struct throng_error *error)
{
    error_set(error, THRONG_INVALID,
              "%s is damaged after %" PRIu64 " whole frames, from byte %" PRIu64 ": %s", reel->name,
              whole_frames(reel), reel->bytes, how);
    return REEL_FAILED;
}

/* REEL_FRAME stands for any block, which the caller passes once it has found it good. */
static enum reel_step read_block(struct reel *reel, struct reader *block,
                                 struct throng_error *error)
{
    uint8_t head[HEAD_BYTES];
    if (fread(head, 1, sizeof head, reel->file) < sizeof head)
        return fall_short(reel, error);
    uint32_t size = (uint32_t)load_uint(head, 4);
    if ((uint32_t)~size != load_uint(head + 4, 4) || size > MAX_BLOCK_BYTES)
        return damaged(reel, "a block's size is wrong", error);
    uint8_t *data = buffer_reserve(&reel->block, (size_t)size + CHECKSUM_BYTES);
    if (!data) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return REEL_FAILED;
    }
    if (fread(data, 1, (size_t)size + CHECKSUM_BYTES, reel->file) < (size_t)size + CHECKSUM_BYTES)
        return fall_short(reel, error);
    if (load_uint(data + size, CHECKSUM_BYTES) != checksum(reel, data, size))
        return damaged(reel, "a checksum is wrong", error);
    *block = reader_of(data, size);
    return REEL_FRAME;
}

static bool read_start(struct reel *reel, struct throng_error *error)
{
    uint8_t start[START_BYTES];
    size_t size = fread(start, 1, sizeof start, reel->file);
    if (memcmp(start, REEL_MAGIC, min_u64(size, MAGIC_BYTES)) != 0)
        return FAIL(error, THRONG_INVALID, "%s is not a recording: `throngctl record` makes one",
                    reel->name);
    if (size < sizeof start) {
        fall_short(reel, error);
        return false;
    }
    unsigned version = (unsigned)load_uint(start + MAGIC_BYTES, 2);
    unsigned feed_version = (unsigned)load_uint(start + MAGIC_BYTES + 2, 2);
    return (version == REEL_VERSION && feed_version == FEED_VERSION) ||
           FAIL(error, THRONG_CONFLICT,
                "%s has format %u and feed version %u, and this throngctl reads %d and %d; use the "
                "release that recorded it, or a later one",
                reel->name, version, feed_version, REEL_VERSION, FEED_VERSION);
}

static enum reel_step read_label(struct reel *reel, struct throng_error *error)
{
    struct reader in;
    enum reel_step step = read_start(reel, error) ? read_block(reel, &in, error) : REEL_FAILED;
    if (step != REEL_FRAME)
        return step;
    reel->label.unix_s = read_u64(&in);
    reel->label.tick_hz = read_f64(&in);
    reel->label.max_actors = read_u32(&in);
    if (!reader_finished(&in) || !(reel->label.tick_hz > 0 && isfinite(reel->label.tick_hz)))
        return damaged(reel, "its label is malformed", error);
    pass_block(reel, LABEL_BYTES);
    return REEL_FRAME;
}

static bool take_frame(struct reader block, bool is_first, struct reel_frame *frame)
{
    enum feed_type type = FEED_DECLARE;
    struct reader in;
    frame->preface = block;
    while (type == FEED_DECLARE || type == FEED_ASSET) {
        frame->preface.end = block.at;
        if (feed_cut(&block, MAX_FEED_MESSAGE_BYTES, &type, &in) != FEED_CUT_WHOLE)
            return false;
    }
    frame->number = read_u64(&in);
    frame->time_us = read_u64(&in);
    frame->operations = in;
    return type == FEED_FRAME && !in.failed && !reader_left(&block) &&
           (!is_first || read_u8(&in) == OPERATION_WHOLE);
}

enum reel_step reel_read(struct reel *reel, struct reel_frame *frame, struct throng_error *error)
{
    struct reader block;
    enum reel_step step = reel->blocks ? REEL_FRAME : read_label(reel, error);
    if (step == REEL_FRAME)
        step = read_block(reel, &block, error);
    if (step != REEL_FRAME)
        return step;
    bool is_end = !reader_left(&block) && whole_frames(reel);
    if (is_end && fgetc(reel->file) != EOF)
        return damaged(reel, "it goes on after its end", error);
    if (!is_end && !take_frame(block, !whole_frames(reel), frame))
        return damaged(reel, "a frame is malformed", error);
    pass_block(reel, reader_left(&block));
    return is_end ? REEL_END : REEL_FRAME;
}

bool reel_rewind(struct reel *reel, struct throng_error *error)
{
    reel->blocks = reel->bytes = 0;
    return fseek(reel->file, 0, SEEK_SET) == 0 ||
           FAIL(error, THRONG_IO, "a loop needs a file, and %s cannot be read again: %s",
                reel->name, strerror(errno));
}

bool reel_open(struct reel *reel, const char *path, struct throng_error *error)
{
    *reel = strcmp(path, "-") == 0 ? (struct reel){stdin, .name = "standard input"}
                                   : (struct reel){fopen(path, "rbe"), .name = path};
    return reel->file || file_fail_to("read", path, error);
}

void reel_close(struct reel *reel)
{
    if (reel->file)
        fclose(reel->file);
    buffer_free(&reel->block);
}

double reel_clock_advance(struct reel_clock *clock, const struct reel *reel,
                          const struct reel_frame *frame)
{
    if (clock->has_begun && frame->time_us > clock->time_us) {
        double step_us = (double)(frame->time_us - clock->time_us);
        clock->played_us +=
            clock->has_moved ? step_us : fmin(step_us, US_PER_S / reel->label.tick_hz);
        clock->has_moved = true;
    }
    clock->has_begun = true;
    clock->time_us = max_u64(clock->time_us, frame->time_us);
    return clock->played_us;
}

bool reel_next_opening(struct reader *operations, struct operation *operation)
{
    if (!operation_read(operations, operation) || operations->failed)
        return false;
    switch (operation->type) {
    case OPERATION_WHOLE:
    case OPERATION_CLAIM:
    case OPERATION_SET_OWNER:
    case OPERATION_ADMIT:
    case OPERATION_VIEW_ACTOR:
    case OPERATION_VIEW_POINT:
    case OPERATION_SET_CLIENT_TRAIT:
        return true;
    default:
        return operation_is_spawn(operation);
    }
}
