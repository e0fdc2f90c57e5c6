#include "sdk/server/api/names.h"

#include <inttypes.h>

#include "protocol/base/error.h"
#include "protocol/schema/nested.h"

struct search {
    const struct roster *roster;
    throng_actor missing;
};

static void look_for_actor(void *context, uint64_t actor)
{
    struct search *search = context;
    if (is_handle(actor) && !roster_find_target(search->roster, actor))
        search->missing = actor;
}

static bool note_asset(void *context, uint64_t guid, const char *path, size_t size)
{
    struct throng_server *server = context;
    const char *known = assets_path(&server->assets, guid);
    if (!path)
        return known || assets_path(&server->new_assets, guid) ||
               FAIL(&server->error, THRONG_NOT_FOUND,
                    "this server knows no asset with NetGUID %#" PRIx64 ": give its path", guid);
    if (known) /* this refuses another path with that NetGUID */
        return assets_add(&server->assets, path, size, MAX_ASSETS, &server->error);
    if (!assets_add(&server->new_assets, path, size, MAX_ASSETS, &server->error))
        return false;
    return server->assets.count + server->new_assets.count <= MAX_ASSETS ||
           FAIL(&server->error, THRONG_LIMIT, "a world has at most %d assets", MAX_ASSETS);
}

void names_begin(struct throng_server *server)
{
    if (server->new_assets.count)
        assets_free(&server->new_assets);
}

bool names_check(struct throng_server *server, const struct property *property,
                 const struct throng_value *value, const uint8_t *stored)
{
    struct search search = {&server->roster, 0};
    if (property->has_actors)
        property_visit(property, stored, THRONG_TYPE_ACTOR, look_for_actor, &search);
    if (search.missing) {
        server_lacks_actor(server, search.missing);
        return false;
    }
    return !property->has_assets || value_visit_assets(property, value, note_asset, server);
}

bool names_announce(struct throng_server *server)
{
    for (uint32_t i = 0; i < server->new_assets.count; i++) {
        const char *path = server->new_assets.paths[i];
        if (!server_queue(server, FEED_ASSET, path, strlen(path)) ||
            !assets_add(&server->assets, path, strlen(path), MAX_ASSETS, &server->error))
            return false;
    }
    return true;
}

bool names_announce_again(struct throng_server *server)
{
    for (uint32_t i = 0; i < server->assets.count; i++) {
        const char *path = server->assets.paths[i];
        if (!server_queue(server, FEED_ASSET, path, strlen(path)))
            return false;
    }
    return true;
}

const char *throng_server_asset_path(const struct throng_server *server, uint64_t asset)
{
    if (!server)
        return NULL;
    return assets_path(&server->assets, asset);
}
