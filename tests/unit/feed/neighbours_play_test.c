/* Three simulations watch each other while all that can happen does, at random. */
#include "tests/unit/feed/border.h"

static struct random dice;

static uint64_t roll(uint64_t limit)
{
    return pick(&dice, limit);
}

/* Often on a region's bound, and now and then a whole turn of the atlas away. */
static double coordinate(void)
{
    return 20.0 * (double)roll(8) - 60 + (roll(10) ? 0 : 8192);
}

static struct throng_value somewhere(void)
{
    double x = coordinate(), y = coordinate();
    return throng_vec3(x, y, (double)roll(3));
}

static throng_actor any_actor(const struct throng_server *server)
{
    throng_actor actor = throng_server_next(server, 0);
    for (uint64_t left = roll(24); left; left--)
        actor = throng_server_next(server, actor) ?: throng_server_next(server, 0);
    return actor;
}

static void move_watch(struct side *side)
{
    struct throng_region region = throng_whole_space(!roll(4));
    for (size_t axis = 0, axes = roll(6) ? 2 + roll(2) : 0; axis < axes; axis++) {
        region.low[axis] = axis == 2 ? 1 : coordinate() - 40;
        region.high[axis] = region.low[axis] + (roll(8) ? 20.0 * (double)roll(8) : 1e4);
    }
    unsigned number = (unsigned)roll(SIDE_WATCHES);
    side_watch(side, number, roll(4) ? &region : NULL);
}

static void spawn(struct side *side, throng_actor outer)
{
    struct throng_server *server = side->link.server;
    const struct throng_class *cls = roll(2) ? side->cart : roll(3) ? side->slow_cart : side->ghost;
    if (world_status(world).actors > 60)
        return;
    throng_actor actor = roll(4) ? throng_server_spawn(server, cls, THRONG_NO_CLIENT)
                                 : throng_server_spawn_subobject(server, cls, outer);
    throng_server_set(server, actor, POSITION, somewhere());
}

/* No SDK could see a loop that spans simulations. */
static void link_to_elder(struct throng_server *server, throng_actor actor, throng_actor elder)
{
    enum throng_trait link = roll(2) ? THRONG_TRAIT_PARENT : THRONG_TRAIT_INSTIGATOR;
    if (!elder || throng_server_guid(server, elder) - 1 < throng_server_guid(server, actor))
        throng_server_set_trait(server, actor, link, throng_reference(elder));
}

/* The SDK refuses some of these, such as a subobject's owner, and they then change nothing. */
static void edit(struct throng_server *server, throng_actor actor)
{
    struct throng_value text = throng_bytes("abcdefgh", roll(8)), number = throng_uint(roll(6));
    switch (roll(12)) {
    case 0:
        throng_server_set(server, actor, roll(2) ? HEALTH : SECRET, number);
        break;
    case 1:
        throng_server_set(server, actor, MAP, text);
        break;
    case 2:
    case 3:
        throng_server_set_item(server, actor, CARGO, number, text);
        break;
    case 4:
        throng_server_remove_item(server, actor, CARGO, number);
        break;
    case 5:
        throng_server_set_owner(server, actor, roll(3));
        break;
    case 6:
        throng_server_set_trait(server, actor, THRONG_TRAIT_SPACE, throng_uint(!roll(3)));
        break;
    case 7:
        link_to_elder(server, actor, roll(3) ? any_actor(server) : 0);
        break;
    case 8:
        throng_server_set_trait(server, actor, roll(2) ? THRONG_TRAIT_HIDDEN : THRONG_TRAIT_CUSTOM,
                                throng_bool(number.as.natural % 2));
        break;
    default:
        throng_server_set(server, actor, POSITION, somewhere());
    }
}

static void play_turn(void)
{
    struct side *side = &sides[roll(SIDES)];
    struct throng_server *server = side->link.server;
    throng_actor actor = any_actor(server);
    uint64_t lot = roll(100);
    if (lot < 10) {
        spawn(side, actor);
    } else if (lot < 14) {
        (roll(3) ? throng_server_destroy_actor : throng_server_tear_off)(server, actor);
    } else if (lot < 20) {
        move_watch(side);
    } else if (lot < 21) {
        side_cut(side);
    } else if (lot < 25) {
        throng_server_hand_over(server, actor, sides[roll(SIDES)].name);
    } else if (lot < 38) {
        assert(throng_server_commit(server) == THRONG_OK);
        carry_up(&side->link);
    } else if (lot < 46) {
        carry_down(&side->link);
    } else if (lot < 50) {
        border_poll();
    } else {
        edit(server, actor);
    }
}

Test(neighbours_play, each_watcher_ends_with_exactly_what_its_regions_hold, .timeout = 300)
{
    uint32_t compared = 0, departures[THRONG_DEPARTURE_RESET + 1] = {0};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        dice = random_from_number(seed);
        border_start();
        for (int round = 0; round < 40; round++) {
            for (int turn = 0; turn < 100; turn++)
                play_turn();
            if (!roll(10))
                border_restart();
            compared += border_check();
            if (!roll(10))
                side_start(&sides[roll(SIDES)], THRONG_START_TAKE_UP);
        }
        for (size_t why = 0; why < COUNT_OF(departures); why++)
            departures[why] += sides[0].left[why];
        border_stop();
    }
    cr_assert_gt(compared, 3000);
    for (size_t why = 0; why < COUNT_OF(departures); why++)
        cr_assert(departures[why] > 5, "reason %zu", why);
}
