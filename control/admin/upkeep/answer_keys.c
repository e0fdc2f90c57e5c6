/* The commands that use the keys. No answer or message holds a key. */
#include <limits.h>
#include <unistd.h>

#include "control/admin/answer.h"
#include "control/daemon/keys.h"
#include "control/daemon/tokens.h"
#include "control/daemon/upkeep.h"

static struct address_list usual_addresses(const struct appliance *appliance, uint64_t life_s)
{
    struct address_list list = {appliance->also_listen.family == ADDRESS_NONE ? 1 : 2,
                                {appliance->public_address, appliance->also_listen}};
    list.count += seat_other_addresses(&appliance->seat, life_s, list.items + list.count,
                                       TOKEN_MAX_ADDRESSES - list.count);
    return list;
}

json_t *answer_token_create(struct appliance *appliance, const struct request *request,
                            struct throng_error *error)
{
    (void)error;
    const struct address_list *given = &request->upkeep.addresses;
    struct address_list addresses =
        given->count ? *given : usual_addresses(appliance, request->expire_s);
    return tokens_create(request, appliance->realm, &addresses, appliance->now().unix_s,
                         &appliance->random);
}

/* throngctl may be in another directory. NULL also for a path that is not UTF-8. */
static json_t *whole_path(const char *path)
{
    char directory[PATH_MAX];
    if (!path || *path == '/')
        return json_string(path);
    return getcwd(directory, sizeof directory) ? json_sprintf("%s/%s", directory, path) : NULL;
}

json_t *answer_key_list(struct appliance *appliance, const struct request *request,
                        struct throng_error *error)
{
    (void)request;
    const struct upkeep *upkeep = upkeep_of(appliance, error);
    if (!upkeep)
        return NULL;
    const struct settings *settings = &upkeep->running.settings;
    const char *feeds = settings->feed_key_path;
    return json_pack("{so? so so* so*}", "key_file", whole_path(settings->key_path), "keys",
                     keys_describe(appliance->realm), "feed_key_file", whole_path(feeds),
                     "feed_keys", feeds ? keys_describe(appliance->feed_keys) : NULL);
}
