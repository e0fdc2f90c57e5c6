/* `record`: observes the world, and writes what it is told to a file. */
#include <errno.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "control/admin/json.h"
#include "control/cli/interrupt.h"
#include "control/cli/out_file.h"
#include "control/cli/print.h"
#include "control/cli/recording/line.h"
#include "control/cli/recording/reel.h"
#include "control/cli/run.h"

struct recorder {
    const struct recording_arguments *arguments;
    struct reel reel;
    struct buffer messages; /* since the last FRAME */
    uint64_t frames, first_frame, last_frame;
    bool has_begun, is_file_bad;
};

/* Only once there is a portrait, so that a refusal leaves an old file as it was. */
static bool begin_file(struct recorder *recorder, struct throng_error *error)
{
    struct reel *reel = &recorder->reel;
    reel->file = out_file_open(recorder->arguments->path, recorder->arguments->replaces);
    if (!reel->file && errno == EEXIST)
        return FAIL(error, THRONG_CONFLICT, "%s exists; choose another name, or give --force",
                    reel->name);
    if (!reel->file)
        return FAIL(error, THRONG_IO, "cannot write %s: %s", reel->name, strerror(errno));
    reel->label.unix_s = (uint64_t)time(NULL);
    return reel_write_label(reel, error);
}

static bool is_full(const struct recorder *recorder)
{
    return recorder->arguments->frames && recorder->frames == recorder->arguments->frames;
}

static bool write_frame(struct recorder *recorder, uint64_t number, struct throng_error *error)
{
    recorder->is_file_bad =
        (!recorder->has_begun && !begin_file(recorder, error)) ||
        !reel_write_frame(&recorder->reel, recorder->messages.data, recorder->messages.size, error);
    if (recorder->is_file_bad)
        return false;
    if (!recorder->frames++)
        recorder->first_frame = number;
    recorder->last_frame = number;
    recorder->has_begun = true;
    recorder->messages.size = 0;
    return true;
}

static bool hear(void *context, enum feed_type type, struct reader fields,
                 struct throng_error *error)
{
    struct recorder *recorder = context;
    if (type == FEED_WELCOME) {
        read_span(&fields, 2 + 8);
        recorder->reel.label.max_actors = read_u32(&fields);
        recorder->reel.label.tick_hz = read_f64(&fields);
    }
    if (is_full(recorder) || (type != FEED_DECLARE && type != FEED_ASSET && type != FEED_FRAME))
        return true;
    size_t size = reader_left(&fields);
    uint8_t *at = recorder->messages.size + FEED_HEADER_BYTES + size <= MAX_BLOCK_BYTES
                      ? buffer_reserve(&recorder->messages, FEED_HEADER_BYTES + size)
                      : NULL;
    if (!at)
        return FAIL(error, THRONG_NO_MEMORY, "there is no room for a frame");
    buffer_advance(&recorder->messages,
                   put_bytes(put_feed_header(at, type, size), fields.at, size));
    return type != FEED_FRAME || write_frame(recorder, read_u64(&fields), error);
}

static bool follow(struct recorder *recorder, struct line *line, bool is_quiet,
                   struct throng_error *error)
{
    if (!line_open(line, INTENT_OBSERVE, "", error) ||
        !line_await(line, &recorder->has_begun, error))
        return false;
    double seconds = recorder->arguments->seconds;
    uint64_t end_us = seconds > 0 ? line_clock_us() + (uint64_t)(seconds * US_PER_S) : UINT64_MAX;
    if (!is_quiet && !is_full(recorder))
        fprintf(stderr, "Recording from frame %" PRIu64 "; Ctrl-C ends it.\n",
                recorder->first_frame);
    while (!is_full(recorder) && !interrupt_has_come() && line_clock_us() < end_us)
        if (!line_carry(line, end_us, error))
            return false;
    /* What the daemon had sent by the time of a signal is worth one more look. */
    return is_full(recorder) || line_carry(line, 0, error);
}

/* Some file systems tell of a full disk only now. A pipe cannot be synced. */
static bool end_file(struct reel *reel, struct throng_error *error)
{
    return reel_write_end(reel, error) &&
           (fsync(fileno(reel->file)) == 0 || errno == EINVAL ||
            FAIL(error, THRONG_IO, "cannot write %s: %s", reel->name, strerror(errno)));
}

static void report(const struct request *request, const struct recorder *recorder)
{
    json_t *result =
        json_pack("{so so so so}", "frames", exact_uint(recorder->frames), "first_frame",
                  exact_uint(recorder->first_frame), "last_frame", exact_uint(recorder->last_frame),
                  "file_bytes", exact_uint(recorder->reel.bytes));
    out_file_divert_printing(request->recording.path);
    print_result(request, result);
    json_decref(result);
}

bool run_record(const struct request *request, struct throng_error *error)
{
    const char *path = request->recording.path;
    if (out_file_is_standard(path) && isatty(STDOUT_FILENO))
        return FAIL(error, THRONG_INVALID,
                    "a recording is not for a terminal: name a file, or use a pipe");
    struct recorder recorder = {&request->recording, .reel.name = out_file_name(path)};
    struct line line = {.hear = hear, .context = &recorder};
    interrupt_catch();

    bool good = follow(&recorder, &line, request->json, error);
    line_close(&line);
    bool is_ended = recorder.has_begun && !recorder.is_file_bad && end_file(&recorder.reel, error);
    if (good && is_ended)
        report(request, &recorder);
    else if (is_ended)
        error_prefix(error, "%s is whole, but ends early, after %" PRIu64 " frames",
                     recorder.reel.name, recorder.frames);
    reel_close(&recorder.reel);
    buffer_free(&recorder.messages);
    return good && is_ended;
}
