#include "control/cli/recording/line.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "control/admin/client.h"
#include "protocol/base/random.h"

enum {
    READ_BYTES = 1 << 20,
    SEND_BUFFER_BYTES = 4 << 20,
    LONGEST_WAIT_US = 100 * US_PER_MS, /* so a signal just before a wait is not overlooked */
    PATIENCE_S = 30,
};

uint64_t line_clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / 1000;
}

uint8_t *line_begin(struct line *line, enum feed_type type, size_t field_bytes,
                    struct throng_error *error)
{
    uint8_t *at = buffer_reserve(&line->out.buffer, FEED_HEADER_BYTES + field_bytes);
    if (!at) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    buffer_advance(&line->out.buffer, at + FEED_HEADER_BYTES + field_bytes);
    line->is_sent = false;
    return put_feed_header(at, type, field_bytes);
}

bool line_open(struct line *line, enum feed_intent intent, const char *name,
               struct throng_error *error)
{
    line->socket = admin_connect(admin_run_dir(), FEED_SOCKET, error);
    if (line->socket < 0)
        return false;
    setsockopt(line->socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    uint8_t *at = buffer_reserve(&line->out.buffer, HELLO_HEAD_BYTES + strlen(name));
    if (!at)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    struct random random = random_from_system();
    buffer_advance(&line->out.buffer, put_feed_hello(at, intent, random_u64(&random) | 1, 0, name));
    line->is_sent = false;
    return true;
}

void line_close(struct line *line)
{
    if (line->socket >= 0)
        close(line->socket);
    buffer_free(&line->in.buffer);
    buffer_free(&line->out.buffer);
}

/* A failure is left for receiving to find, since the daemon's last words come first. */
static bool send_some(struct line *line)
{
    size_t size = byte_queue_size(&line->out);
    ssize_t sent =
        size ? send(line->socket, byte_queue_front(&line->out), size, MSG_DONTWAIT | MSG_NOSIGNAL)
             : 0;
    if (sent > 0)
        byte_queue_take(&line->out, (size_t)sent);
    line->is_sent = !byte_queue_size(&line->out);
    return sent > 0;
}

static bool hear_all(struct line *line, struct throng_error *error)
{
    struct reader stream = byte_queue_reader(&line->in), fields;
    enum feed_type type;
    enum feed_cut cut;
    while ((cut = feed_cut(&stream, MAX_FEED_MESSAGE_BYTES, &type, &fields)) == FEED_CUT_WHOLE) {
        line->heard += feed_is_counted(type) ? FEED_HEADER_BYTES + reader_left(&fields) : 0;
        if (type == FEED_ERROR) {
            read_u8(&fields);
            return FAIL(error, THRONG_IO, "throngd has ended the feed: %.*s",
                        (int)min_u64(reader_left(&fields), sizeof error->message), fields.at);
        }
        if (!line->hear(line->context, type, fields, error))
            return false;
    }
    byte_queue_take(&line->in, byte_queue_size(&line->in) - reader_left(&stream));
    return cut == FEED_CUT_PARTIAL || FAIL(error, THRONG_IO, "throngd has sent what is no message");
}

static bool receive_some(struct line *line, struct throng_error *error)
{
    uint8_t *room = buffer_reserve(&line->in.buffer, READ_BYTES);
    if (!room)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    ssize_t size = recv(line->socket, room, READ_BYTES, MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (size <= 0)
        return FAIL(error, ADMIN_UNREACHABLE,
                    "throngd has closed the feed: it has stopped, or this end fell too far behind");
    buffer_advance(&line->in.buffer, room + size);
    return hear_all(line, error);
}

bool line_carry(struct line *line, uint64_t until_us, struct throng_error *error)
{
    uint64_t now_us = send_some(line) ? UINT64_MAX : line_clock_us();
    uint64_t wait_us = until_us > now_us ? min_u64(until_us - now_us, LONGEST_WAIT_US) : 0;
    struct pollfd watch = {line->socket, byte_queue_size(&line->out) ? POLLIN | POLLOUT : POLLIN,
                           0};
    ppoll(&watch, 1, &(struct timespec){.tv_nsec = (long)wait_us * 1000}, NULL);
    return !(watch.revents & ~POLLOUT) || receive_some(line, error);
}

bool line_await(struct line *line, const bool *is_done, struct throng_error *error)
{
    for (uint64_t moved_us = line_clock_us(); !*is_done;) {
        uint64_t heard = line->heard + byte_queue_size(&line->in);
        size_t unsent = byte_queue_size(&line->out);
        if (!line_carry(line, UINT64_MAX, error))
            return false;
        if (heard != line->heard + byte_queue_size(&line->in) ||
            unsent != byte_queue_size(&line->out))
            moved_us = line_clock_us();
        else if (line_clock_us() - moved_us > (uint64_t)PATIENCE_S * US_PER_S)
            return FAIL(error, ADMIN_UNREACHABLE,
                        "throngd did not answer in %d s; it may be stopped, or starved of CPU time",
                        PATIENCE_S);
    }
    return true;
}
