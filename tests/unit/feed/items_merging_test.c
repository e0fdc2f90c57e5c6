/* Seeded games with collections and subobjects, over a feed that is mostly full. */
#include "protocol/schema/items.h"
#include "tests/unit/feed/gun.h"

enum {
    PLACES = 6, /* each odd one is a subobject of the one before */
    KEYS = 6,
    FRAMES = 1500,
    SEEDS = 8,
};

/* What the game has written, in plain arrays. A slot holds 0 for no item. */
struct play {
    struct random random;
    throng_actor actors[PLACES];
    uint8_t slots[PLACES][KEYS];
    uint64_t first_guid; /* no actor before it lives */
};

TestSuite(items_merging, .init = gun_start, .fini = rig_stop);

static uint64_t fingerprint(uint64_t place, uint64_t key, uint64_t value)
{
    struct random random = random_from_number(place << 16 | key << 8 | value);
    return random_u64(&random);
}

static uint64_t play_fingerprint(const struct play *play)
{
    uint64_t sum = 0;
    for (size_t place = 0; place < PLACES; place++) {
        sum += play->actors[place] ? fingerprint(place, KEYS, 0) : 0;
        for (size_t key = 0; key < KEYS; key++)
            sum += play->slots[place][key] ? fingerprint(place, key, play->slots[place][key]) : 0;
    }
    return sum;
}

/* An actor's AMMO is its place. */
static uint64_t world_fingerprint(struct play *play)
{
    uint64_t sum = 0;
    for (uint64_t guid = play->first_guid, seen = 0; seen < world_status(world).actors; guid++) {
        struct actor_info info;
        if (!world_find_actor(world, guid, &info))
            continue;
        if (!seen++)
            play->first_guid = guid;
        uint64_t place = rig_value(guid, AMMO).as.natural;
        sum += fingerprint(place, KEYS, 0);
        const struct items *items =
            info.bulk ? &info.bulk[gun_class->properties[SLOTS].offset] : NULL;
        for (uint32_t cell = 0; items && cell < items->end; cell++)
            if (items_at(items, cell))
                sum +=
                    fingerprint(place, items->cells[cell]->bytes[0], items->cells[cell]->bytes[1]);
    }
    return sum;
}

static void spawn(struct play *play, size_t place)
{
    throng_actor *actor = &play->actors[place];
    *actor = place % 2 ? throng_server_spawn_subobject(server, gun_class, actor[-1])
                       : throng_server_spawn(server, gun_class, 7);
    throng_server_set(server, *actor, AMMO, throng_uint(place));
}

static void end(struct play *play, size_t place)
{
    if (pick(&play->random, 4))
        throng_server_destroy_actor(server, play->actors[place]);
    else
        throng_server_tear_off(server, play->actors[place]);
    for (size_t gone = place; gone <= (place | 1); gone++) {
        play->actors[gone] = 0;
        memset(play->slots[gone], 0, KEYS);
    }
}

/* Values are few, so that items often return to what an earlier stage has. */
static void edit(struct play *play, size_t place)
{
    throng_actor actor = play->actors[place];
    uint8_t *slots = play->slots[place];
    uint64_t key = pick(&play->random, KEYS), value = pick(&play->random, 4), count = 0;
    for (size_t i = 0; i < KEYS; i++)
        count += slots[i] != 0;
    if (count != throng_server_item_count(server, actor, SLOTS))
        cr_assert_fail("the count is wrong");

    if (pick(&play->random, 20) == 0) {
        throng_server_clear_items(server, actor, SLOTS);
        memset(slots, 0, KEYS);
    } else if (!value) {
        throng_server_remove_item(server, actor, SLOTS, throng_uint(key));
        slots[key] = 0;
    } else {
        throng_server_set_item(server, actor, SLOTS, throng_uint(key), throng_uint(value));
        slots[key] = slots[key] || count < 3 ? (uint8_t)value : 0;
    }
    if (pick(&play->random, 2))
        throng_server_set_item(server, actor, MARKS, throng_uint(key), (struct throng_value){0});
    else
        throng_server_remove_item(server, actor, MARKS, throng_uint(key));
}

static void run(struct play *play, uint64_t seed)
{
    static uint64_t committed[FRAMES + 1];
    play->random = random_from_number(seed);
    committed[0] = world_fingerprint(play);
    for (size_t frames = 0, shown = 0; frames < FRAMES;) {
        size_t place = pick(&play->random, PLACES);
        if (!play->actors[place])
            spawn(play, place);
        else if (pick(&play->random, 10 * seed) == 0)
            end(play, place);
        else
            edit(play, place);
        if (pick(&play->random, 1 + seed) == 0 && throng_server_commit(server) == THRONG_OK)
            committed[++frames] = play_fingerprint(play);
        trickle(game, &play->random);

        uint64_t seen = world_fingerprint(play);
        while (committed[shown] != seen)
            if (++shown > frames)
                cr_assert_fail("seed %d, frame %zu: the world is as no commit left it", (int)seed,
                               frames);
        if (session_failure(game->session))
            cr_assert_fail("seed %d: %s", (int)seed, session_failure(game->session)->message);
    }
    settle(game);
    cr_assert_eq(world_fingerprint(play), committed[FRAMES], "seed %d", (int)seed);
}

Test(items_merging, the_world_only_ever_shows_whole_commits_in_order)
{
    struct play play = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        run(&play, seed);
    struct throng_server_stats stats = throng_server_stats(server);
    cr_assert(stats.commits_merged > 1000 && stats.commits_sent > 1000);
    cr_assert_eq(game->news.lost, 0);
}
