/* A server's life, and its output. */
#include "sdk/server/server.h"

#include "protocol/base/abi.h"
#include "protocol/base/logger.h"
#include "protocol/base/random.h"
#include "sdk/server/simulations/neighbours.h"

/* Each part that allocates for itself. An array beside a map uses the map's allocator. */
static void share_allocator(struct throng_server *server)
{
    const struct throng_allocator *allocator = &server->options.allocator;
    server->roster.allocator = allocator;
    server->roster.by_guid.allocator = allocator;
    server->portrait.arrivals.allocator = allocator;
    server->orders.by_topic.allocator = allocator;
    server->calls.operations.allocator = allocator;
    server->refusals.operations.allocator = allocator;
    server->backlog.calls.buffer.allocator = allocator;
    marking_init(&server->marking, allocator);
    server->catalogue.by_address.allocator = allocator;
    server->levels.allocator = allocator;
    server->members.by_client.allocator = allocator;
    server->bonds.by_actor.allocator = allocator;
    server->assets.by_guid.allocator = allocator;
    server->new_assets.by_guid.allocator = allocator;
    server->input.buffer.allocator = allocator;
    server->stream.kept.buffer.allocator = allocator;
}

static bool start(struct throng_server *server, struct throng_error *error)
{
    const struct throng_server_options *options = &server->options;
    bool is_fresh = options->start == THRONG_START_FRESH;
    if (!is_fresh && options->start != THRONG_START_TAKE_UP)
        return FAIL(error, THRONG_INVALID,
                    "the option `start` is THRONG_START_FRESH or THRONG_START_TAKE_UP, not %d",
                    options->start);
    if (!stream_open(&server->stream, options->name ?: "main",
                     is_fresh ? INTENT_FRESH : INTENT_TAKE_UP, error))
        return false;
    server->presence.owes_whole = is_fresh;
    server->backlog.series = server->stream.instance;
    /* The game may still hold handles of the last process's dead actors, which no portrait has. */
    if (!is_fresh)
        server->roster.first_generation = server->stream.instance & low_bits(GENERATION_BITS - 1);
    return true;
}

struct throng_server *throng_server_create_sized(const struct throng_server_options *options,
                                                 struct throng_abi abi, struct throng_error *error)
{
    struct throng_server_options chosen;
    if (!abi_read_options(&chosen, throng_server_abi(), options, abi, error) ||
        !random_start(error))
        return NULL;
    struct throng_server *server = allocate_zeroed(&chosen.allocator, sizeof *server);
    if (!server) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    server->options = chosen;
    server->actor_limit = MAX_ACTORS;
    share_allocator(server);
    writers_init(&server->writers);
    if (start(server, error))
        return server;
    throng_server_destroy(server);
    return NULL;
}

enum throng_status throng_server_destroy(struct throng_server *server)
{
    if (!server)
        return THRONG_OK;
    if (server->dispatching) {
        error_set(&server->error, THRONG_INVALID, "a callback cannot destroy its server");
        logger_say(&server->options.logger, THRONG_LOG_ERROR, "%s", server->error.message);
        return THRONG_INVALID;
    }
    if (server->transport)
        server->transport->close(server);
    neighbours_free(server);
    roster_free(&server->roster);
    orders_free(&server->orders);
    buffer_free(&server->calls.operations);
    buffer_free(&server->refusals.operations);
    backlog_free(&server->backlog);
    marking_free(&server->marking);
    catalogue_free(&server->catalogue);
    levels_free(&server->levels);
    bonds_free(&server->bonds);
    deallocate(&server->options.allocator, server->handovers.partings);
    writers_free(server);
    members_free(&server->members);
    assets_free(&server->assets);
    assets_free(&server->new_assets);
    buffer_free(&server->input.buffer);
    buffer_free(&server->stream.kept.buffer);
    portrait_free(&server->portrait);
    struct throng_allocator allocator = server->options.allocator;
    deallocate(&allocator, server);
    return THRONG_OK;
}

const char *throng_server_error(const struct throng_server *server)
{
    return server ? server->error.message : "this call needs a server, not NULL";
}

void throng_server_stats_sized(const struct throng_server *server,
                               struct throng_server_stats *stats, size_t size)
{
    struct throng_server_stats all = server ? server->stats : (struct throng_server_stats){0};
    all.kept_bytes = server ? byte_queue_size(&server->stream.kept) : 0;
    if (stats)
        abi_copy(stats, size, &all, sizeof all);
}

uint64_t throng_server_world_id(const struct throng_server *server)
{
    return server ? server->world_id : 0;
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
    if (!server_is_working(server))
        return false;
    server->failure = server->error;
    stream_stop(&server->stream);
    logger_say(&server->options.logger, THRONG_LOG_ERROR, "the feed has ended: %s",
               server->failure.message);
    return false;
}

bool server_queue(struct throng_server *server, enum feed_type type, const void *fields,
                  size_t size)
{
    struct buffer *out = &server->stream.kept.buffer;
    uint8_t *at = buffer_reserve(out, FEED_HEADER_BYTES + size + server->held_commit_bytes);
    if (!at)
        return server_lacks_memory(server);
    buffer_advance(out, put_bytes(put_feed_header(at, type, size), fields, size));
    return true;
}

const void *throng_server_output(const struct throng_server *server, size_t *size)
{
    size_t waiting = 0;
    const void *bytes = server ? stream_output(&server->stream, &waiting) : NULL;
    if (size)
        *size = waiting;
    return bytes;
}

void throng_server_sent(struct throng_server *server, size_t size)
{
    if (!server)
        return;
    stream_sent(&server->stream, size);
    server_release_commit(server);
}
