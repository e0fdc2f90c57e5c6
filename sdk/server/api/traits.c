/* Setting an actor's traits, and keeping its links free of loops. */
#include "protocol/base/error.h"
#include "sdk/server/server.h"
#include "sdk/server/state/family.h"

/* The links that the appliance follows from one actor to the next. */
static const uint64_t chains = 1 << THRONG_TRAIT_OWNER_ACTOR | 1 << THRONG_TRAIT_PARENT;

/* Visits each actor that `from` leads to once, so that chains which meet again cost no more. */
static bool leads_to(struct roster *roster, const struct roster_actor *from,
                     const struct roster_actor *goal)
{
    if (from == goal || !goal->chained_to || !from->traits)
        return from == goal;
    roster->searches++;
    from->traits->next_to_search = NULL;
    for (struct roster_traits *at = from->traits; at; at = at->next_to_search) {
        FOR_EACH_BIT (link, chains) {
            const struct roster_actor *target =
                family_outer(roster_find_living(roster, at->values[STAGE_DRAFT][link]));
            if (target == goal)
                return true;
            if (!target || !target->traits || target->traits->search == roster->searches)
                continue;
            target->traits->search = roster->searches;
            target->traits->next_to_search = at->next_to_search;
            at->next_to_search = target->traits;
        }
    }
    return false;
}

static void note_chained(struct roster_actor *target)
{
    if (target)
        target->chained_to = family_outer(target)->chained_to = true;
}

void server_note_links(struct throng_server *server, const struct roster_actor *actor)
{
    FOR_EACH_BIT (link, chains)
        note_chained(roster_find(&server->roster, roster_trait(actor, link)));
}

static bool check_link(struct throng_server *server, const struct roster_actor *actor,
                       enum throng_trait trait, throng_actor handle)
{
    struct roster_actor *target = roster_find_living(&server->roster, handle);
    if (!target && roster_is_foreign(&server->roster, handle))
        return true;
    if (!target) {
        server_lacks_actor(server, handle);
        return FAIL_WITHIN(&server->error, "%s", actor_traits[trait].name);
    }
    if (!(chains & bit_at(trait)))
        return true;
    if (leads_to(&server->roster, family_outer(target), actor))
        return FAIL(&server->error, THRONG_INVALID,
                    "that %s would close a loop of owner_actor and parent links",
                    actor_traits[trait].name);
    note_chained(target);
    return true;
}

static bool set_trait(struct throng_server *server, struct roster_actor *actor,
                      enum throng_trait trait, const struct throng_value *value)
{
    if ((unsigned)trait >= TRAIT_COUNT)
        return FAIL(&server->error, THRONG_INVALID, "an actor has no trait number %d", trait);
    if (actor->kind == ACTOR_SUBOBJECT && trait != THRONG_TRAIT_CUSTOM)
        return FAIL(&server->error, THRONG_INVALID, "a subobject has the %s trait of its actor",
                    actor_traits[trait].name);
    uint64_t bits;
    if (!trait_store(&actor_traits[trait], value, &bits, &server->error))
        return false;
    if (bits && value->kind == THRONG_KIND_ACTOR && !check_link(server, actor, trait, bits))
        return false;
    if (actor->kind == ACTOR_PLACED && trait == THRONG_TRAIT_SPACE &&
        bits != roster_trait(actor, trait))
        return FAIL(&server->error, THRONG_INVALID,
                    "a map-placed actor stays in its level's space");
    return roster_set_trait(&server->roster, actor, trait, bits) || server_lacks_memory(server);
}

enum throng_status throng_server_set_trait(struct throng_server *server, throng_actor actor,
                                           enum throng_trait trait, struct throng_value value)
{
    if (!server)
        return THRONG_INVALID;
    struct roster_actor *found = roster_find_living(&server->roster, actor);
    if (!found)
        return server_lacks_actor(server, actor);
    server->audience_changed = true;
    return server_status(server, set_trait(server, found, trait, &value));
}
