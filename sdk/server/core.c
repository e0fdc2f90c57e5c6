/* A server's life, and its output. */
#include "sdk/server/core.h"

#include <stdlib.h>

#include "protocol/base/error.h"

struct throng_server *throng_server_create(const struct throng_server_options *options,
                                           struct throng_error *error)
{
    uint8_t hello[FEED_MAGIC_BYTES + 2];
    put_u16(put_bytes(hello, FEED_MAGIC, FEED_MAGIC_BYTES), FEED_VERSION);

    struct throng_server *server = calloc(1, sizeof *server);
    if (!server || !server_queue(server, FEED_HELLO, hello, sizeof hello)) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        free(server);
        return NULL;
    }
    if (options)
        server->options = *options;
    server->actor_limit = MAX_ACTORS;
    return server;
}

void throng_server_destroy(struct throng_server *server)
{
    if (!server)
        return;
    if (server->transport)
        server->transport->close(server);
    roster_free(&server->roster);
    orders_free(&server->orders);
    buffer_free(&server->calls.operations);
    buffer_free(&server->refusals.operations);
    catalogue_free(&server->catalogue);
    levels_free(&server->levels);
    watches_free(&server->watches);
    members_free(&server->members);
    assets_free(&server->assets);
    assets_free(&server->new_assets);
    buffer_free(&server->input.buffer);
    buffer_free(&server->output.buffer);
    free(server);
}

const char *throng_server_error(const struct throng_server *server)
{
    return server->error.message;
}

struct throng_server_stats throng_server_stats(const struct throng_server *server)
{
    return server->stats;
}

uint64_t throng_server_world_id(const struct throng_server *server)
{
    return server->world_id;
}

bool server_lacks_memory(struct throng_server *server)
{
    return FAIL(&server->error, THRONG_NO_MEMORY, "out of memory");
}

bool server_is_working(struct throng_server *server)
{
    if (server->failure.status)
        server->error = server->failure;
    return server->failure.status == THRONG_OK;
}

bool server_end_feed(struct throng_server *server)
{
    if (server_is_working(server))
        server->failure = server->error;
    return false;
}

bool server_queue(struct throng_server *server, enum feed_type type, const void *fields,
                  size_t size)
{
    struct buffer *out = &server->output.buffer;
    uint8_t *at = buffer_reserve(out, FEED_HEADER_BYTES + size + server->held_commit_bytes);
    if (!at)
        return server_lacks_memory(server);
    buffer_advance(out, put_bytes(put_feed_header(at, type, size), fields, size));
    return true;
}

const void *throng_server_output(const struct throng_server *server, size_t *size)
{
    *size = byte_queue_size(&server->output);
    return byte_queue_front(&server->output);
}

void throng_server_sent(struct throng_server *server, size_t size)
{
    size = min_u64(size, byte_queue_size(&server->output));
    byte_queue_take(&server->output, size);
    server->unsent_commit_bytes -= min_u64(size, server->unsent_commit_bytes);
    server_release_commit(server);
}
