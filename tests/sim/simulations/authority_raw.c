/* What the appliance refuses of a feed that is written by hand. */
#include "tests/sim/rig/rig.h"
#include "tests/unit/feed/scribe.h"

#define HANDLE(index) handle_make(index, 1)

static bool put_change(struct scribe *scribe, int kind, uint64_t actor)
{
    switch (kind) {
    case 0:
        PUT(scribe, WRITE, "822", actor, CHEST, 0);
        break;
    case 1:
        PUT(scribe, ITEM, "82114", actor, CHEST, 4, ITEM_CLEAR, 0);
        break;
    case 2:
        PUT(scribe, CALL, "8214", actor, CHEST, 0, 0);
        break;
    case 3:
        PUT(scribe, SET_OWNER, "88", actor, 8);
        break;
    case 4:
        PUT(scribe, SET_TRAIT, "818", actor, THRONG_TRAIT_GROUPS, 1);
        break;
    case 5:
        PUT(scribe, HIDE, "881", actor, 8, 1);
        break;
    case 6:
        PUT(scribe, FORCE_UPDATE, "8", actor);
        break;
    case 7:
        PUT(scribe, SLEEP, "8", actor);
        break;
    case 8:
        PUT(scribe, FIX_INITIAL, "8", actor);
        break;
    case 9:
        PUT(scribe, RAZE, "84", actor, 0);
        break;
    case 10:
        PUT(scribe, MARK, "888", actor, 1, 1);
        break;
    case 11:
        PUT(scribe, SUBOBJECT, "828", HANDLE(1), PEBBLE, actor);
        break;
    case 12:
        PUT(scribe, PLACE, "8284", HANDLE(1), PEBBLE, actor, 0);
        break;
    case 13:
        PUT(scribe, HAND_OVER, "8811", actor, 0, 1, 'x');
        break;
    case 14:
        PUT(scribe, TEAR_OFF, "8", actor);
        break;
    case 15:
        PUT(scribe, DESTROY, "8", actor);
        break;
    default:
        return false;
    }
    return true;
}

static struct rig *deployment;
static struct scribe east, west;

static void start(void)
{
    deployment = rig_create(rig_defaults());
    west = (struct scribe){deployment->world, "w", .instance = 1};
    cr_assert(scribe_dial(&west, INTENT_FRESH));
    PUT(&west, WHOLE, "88", 0, 0);
    cr_assert(scribe_commit(&west));
}

static void stop(void)
{
    scribe_free(&east);
    scribe_free(&west);
    rig_destroy(deployment);
}

TestSuite(authority_raw, .init = start, .fini = stop);

/* A new process of East's, which spawns a chest and hands it to West. */
static uint64_t hand_chest_over(void)
{
    scribe_free(&east);
    east = (struct scribe){deployment->world, "e", .instance = 1};
    cr_assert(scribe_dial(&east, INTENT_FRESH));
    PUT(&east, WHOLE, "88", 0, 0);
    PUT(&east, SPAWN, "828", HANDLE(0), CHEST, 7);
    PUT(&east, HAND_OVER, "8811", HANDLE(0), 0, 1, 'w');
    return scribe_commit_spawn(&east);
}

static void expect_refused(struct scribe *scribe, enum throng_status status, const char *words)
{
    cr_assert(!scribe_commit(scribe), "no \"%s\"", words);
    const struct throng_error *why = session_failure(scribe->session);
    cr_assert(why->status == status && strstr(why->message, words), "%s", why->message);
}

Test(authority_raw, every_change_of_anothers_actor_by_guid_or_by_alias)
{
    for (int kind = 0; put_change(&east, kind, hand_chest_over()); kind++) {
        expect_refused(&east, THRONG_CONFLICT, "simulation w has authority");
        hand_chest_over();
        put_change(&east, kind, HANDLE(0));
        expect_refused(&east, THRONG_CONFLICT, "has handed");
    }
    cr_assert_eq(world_status(deployment->world).actors, 2 * 16 + 1);
}

Test(authority_raw, bad_hand_overs_and_a_change_before_the_accept)
{
    PUT(&west, DESTROY, "8", hand_chest_over());
    expect_refused(&west, THRONG_CONFLICT, "accepted first");
    PUT(&east, HAND_OVER, "8811", HANDLE(1), 0, 1, '/');
    expect_refused(&east, THRONG_INVALID, "name is 1 to 64");
    hand_chest_over();
    PUT(&east, ALIAS, "88", HANDLE(1), 2);
    expect_refused(&east, THRONG_INVALID, "WHOLE");
    hand_chest_over();
    PUT(&east, SPAWN, "828", HANDLE(1), CHEST, 7);
    PUT(&east, SUBOBJECT, "828", HANDLE(2), PEBBLE, HANDLE(1));
    cr_assert(scribe_commit(&east));
    PUT(&east, HAND_OVER, "8811", HANDLE(2), 0, 1, 'w');
    expect_refused(&east, THRONG_INVALID, "cannot be handed over");
}
