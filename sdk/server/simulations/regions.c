/* Watches go with commits, so that they too merge while the feed is full. */
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"

static_assert(THRONG_MAX_WATCHES == MAX_REGIONS, "a WATCH holds them all");

static bool check_number(struct throng_server *server, unsigned number)
{
    return number < THRONG_MAX_WATCHES ||
           FAIL(&server->error, THRONG_LIMIT, "a watch's number is from 0 to %d, not %u",
                THRONG_MAX_WATCHES - 1, number);
}

static bool start_watching(struct throng_server *server)
{
    server->neighbours = allocate_zeroed(&server->options.allocator, sizeof *server->neighbours);
    if (!server->neighbours)
        return server_lacks_memory(server);
    server->neighbours->by_guid.allocator = &server->options.allocator;
    return true;
}

enum throng_status throng_server_watch(struct throng_server *server, unsigned number,
                                       struct throng_region region)
{
    if (!server)
        return THRONG_INVALID;
    if (!check_number(server, number) || !region_check(region.low, region.high, &server->error) ||
        (!server->neighbours && !start_watching(server)))
        return server->error.status;
    struct regions *draft = &server->neighbours->regions[STAGE_DRAFT];
    draft->by_number[number] = region;
    draft->set |= bit_at(number);
    server->neighbours->differs[STAGE_DRAFT] = true;
    return THRONG_OK;
}

enum throng_status throng_server_unwatch(struct throng_server *server, unsigned number)
{
    if (!server)
        return THRONG_INVALID;
    if (!check_number(server, number))
        return server->error.status;
    struct neighbours *neighbours = server->neighbours;
    if (neighbours && neighbours->regions[STAGE_DRAFT].set >> number & 1) {
        neighbours->regions[STAGE_DRAFT].set &= ~bit_at(number);
        neighbours->differs[STAGE_DRAFT] = true;
    }
    return THRONG_OK;
}

void regions_hold(struct throng_server *server)
{
    struct neighbours *neighbours = server->neighbours;
    if (!neighbours || !neighbours->differs[STAGE_DRAFT])
        return;
    neighbours->regions[STAGE_HELD] = neighbours->regions[STAGE_DRAFT];
    neighbours->differs[STAGE_DRAFT] = false;
    neighbours->differs[STAGE_HELD] = true;
}

void regions_send(struct throng_server *server, bool is_new_stream)
{
    struct neighbours *neighbours = server->neighbours;
    if (!neighbours)
        return;
    const struct regions *held = &neighbours->regions[STAGE_HELD];
    /* Also with no region left, for the RESET that answers it. */
    neighbours->differs[STAGE_HELD] |= is_new_stream && (held->set || neighbours->count);
    if (!neighbours->differs[STAGE_HELD])
        return;
    uint8_t fields[MAX_REGIONS * REGION_BYTES], *at = fields;
    FOR_EACH_BIT (number, held->set) {
        const struct throng_region *region = &held->by_number[number];
        at = put_bytes(put_u32(at, region->space), region->low, sizeof region->low);
        at = put_bytes(at, region->high, sizeof region->high);
    }
    neighbours->differs[STAGE_HELD] =
        !server_queue(server, FEED_WATCH, fields, (size_t)(at - fields));
}
