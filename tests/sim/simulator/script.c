/* What the simulation does. Each seed favours some of the moves, and leaves others out. */
#include "tests/sim/simulator/steps.h"

static void shift(struct play *play, double point[3], double most)
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] += play_spread(play, axis < 2 ? most : most / 4);
}

static void put_anywhere(struct play *play, uint32_t actor)
{
    double to[3] = {0};
    shift(play, to, play->extent);
    act_move(play, actor, to);
}

static void write_any(struct play *play, uint32_t actor)
{
    int property = (int)play_pick(play, play->actors[actor].cls->spec.property_count);
    act_write(play, actor, property, some_targets(play));
}

static void set_any_trait(struct play *play, uint32_t actor)
{
    enum throng_trait trait = play_pick(play, REF_TRAITS);
    uint64_t value = !play->draft->actors[actor].traits[trait];
    if (trait == THRONG_TRAIT_SPACE)
        value = some_space(play);
    else if (trait <= THRONG_TRAIT_SECRET_GROUPS)
        value = some_groups(play);
    else if (trait <= THRONG_TRAIT_PARENT)
        value = some_actor_or_none(play);
    else if (trait == THRONG_TRAIT_CULL_DISTANCE)
        value = (uint64_t)(ONE_OF(play, 0, 5, 50, 128, 1000) * play->metre);
    act_set_trait(play, actor, trait, value);
}

/* Moves: each is given an actor, which it may ignore ------------------------------------------- */

static void furnish(struct play *play, uint32_t actor)
{
    if (!actor)
        return;
    put_anywhere(play, actor);
    play->actors[actor].restless = play_one_in(play, 3);
    for (uint32_t writes = play_pick(play, 8); writes; writes--)
        write_any(play, actor);
    while (play_one_in(play, 2))
        set_any_trait(play, actor);
}

static void spawn_subobject(struct play *play, uint32_t outer)
{
    furnish(play, act_spawn_subobject(play, outer));
}

static void spawn(struct play *play, uint32_t unused)
{
    (void)unused;
    uint32_t actor = act_spawn(play, play_one_in(play, 2) ? REF_NOBODY : some_owner(play));
    furnish(play, actor);
    while (actor && play_has(play, FEATURE_SUBOBJECTS) && play_one_in(play, 5))
        spawn_subobject(play, actor);
}

static void destroy(struct play *play, uint32_t actor)
{
    act_destroy(play, actor, false);
}

static void tear_off(struct play *play, uint32_t actor)
{
    write_any(play, actor);
    act_destroy(play, actor, true);
}

static void fill(struct play *play, uint32_t actor)
{
    FOR_EACH_BIT (property, play->actors[actor].cls->bulk)
        for (uint32_t count = (uint32_t)ONE_OF(play, 0, 1, 1, 3, 3, 3, 3, 40); count; count--)
            act_write(play, actor, (int)property, some_targets(play));
}

/* Puts an actor to rest with its bulk on the way, to walk off in the next round. */
static void stow(struct play *play, uint32_t actor)
{
    fill(play, actor);
    act_force(play, actor, true);
    play->actors[actor].stowed = true;
}

/* Changes who is sent what, of an actor whose bulk is still on its way. */
static void turn_coat(struct play *play, uint32_t actor)
{
    if (play_one_in(play, 2))
        fill(play, actor);
    enum throng_trait trait = THRONG_TRAIT_AUTONOMOUS + play_pick(play, 3);
    if (play_one_in(play, 2))
        act_set_owner(play, ref_whole(play->draft, actor), some_owner(play));
    else if (play_one_in(play, 4))
        act_set_trait(play, actor, THRONG_TRAIT_SECRET_GROUPS, some_groups(play));
    else
        act_set_trait(play, actor, trait, !play->draft->actors[actor].traits[trait]);
}

static void call(struct play *play, uint32_t actor)
{
    if (play_one_in(play, 2))
        write_any(play, actor);
    act_call(play, actor, some_targets(play));
}

/* Unreliable calls may then pass the open that has the new sections. */
static void call_new_owner(struct play *play, uint32_t actor)
{
    const struct throng_class_spec *cls = play->draft->actors[actor].cls;
    for (int i = 0; i < (int)cls->property_count; i++)
        if (cls->properties[i].condition == THRONG_CONDITION_SKIP_OWNER)
            act_write(play, actor, i, some_targets(play));
    act_set_owner(play, ref_whole(play->draft, actor), some_client(play));
    play->actors[actor].chatter = 4;
}

static void call_server(struct play *play, uint32_t actor)
{
    for (int tries = 0; tries < 10 && ref_owner(play->draft, actor) == REF_NOBODY; tries++)
        actor = some_actor(play);
    uint32_t client = ref_owner(play->draft, actor);
    if (client == REF_NOBODY || play_one_in(play, 8))
        client = some_client(play);
    for (uint32_t count = 1 + play_pick(play, 3); count; count--)
        act_call_server(play, client, actor, some_targets(play));
}

/* A call, and in the same commit what may take its audience away. */
static void last_words(struct play *play, uint32_t actor)
{
    uint32_t brief = play_one_in(play, 2) ? act_spawn(play, some_owner(play)) : 0;
    furnish(play, brief);
    actor = brief ? brief : actor;
    if (play_one_in(play, 3))
        act_set_trait(play, actor, THRONG_TRAIT_PARENT, some_actor_or_none(play));
    call(play, actor);
    act_destroy(play, actor, play_has(play, FEATURE_ENDINGS) && play_one_in(play, 2));
}

static void swap_level(struct play *play, uint32_t unused)
{
    (void)unused;
    uint32_t level = play_pick(play, PLAY_LEVELS), first = play->draft->end;
    act_swap_level(play, level, some_space(play));
    for (uint32_t actor = first; actor < play->draft->end; actor++)
        if (play_one_in(play, 4))
            furnish(play, actor);
}

static void refocus(struct play *play, uint32_t actor)
{
    play->focus = play_one_in(play, 2) ? actor : play->draft->end - 2;
}

static void hand_over(struct play *play, uint32_t actor)
{
    act_set_owner(play, actor, some_owner(play));
}

static void follow(struct play *play, uint32_t actor, uint32_t leader, bool attached)
{
    act_set_trait(play, actor, attached ? THRONG_TRAIT_PARENT : THRONG_TRAIT_OWNER_ACTOR, leader);
    if (!attached && !play_one_in(play, 4))
        act_set_trait(play, actor, THRONG_TRAIT_USES_OWNER_RELEVANCY, true);
}

static void link_up(struct play *play, uint32_t actor)
{
    uint32_t leader = some_actor(play);
    follow(play, actor, leader, play_one_in(play, 2));
}

/* Now and then one that is longer than links are followed. */
static void chain(struct play *play, uint32_t actor)
{
    uint32_t attached_in_2 = play_pick(play, 3), last = actor + play_pick(play, 14);
    for (; actor < last && actor + 1 < play->draft->end; actor++) {
        follow(play, actor + 1, actor, play_pick(play, 2) < attached_in_2);
        act_set_owner(play, actor + 1, REF_NOBODY);
    }
}

static void hide(struct play *play, uint32_t actor)
{
    uint32_t client = some_client(play);
    act_hide(play, actor, client, play_one_in(play, 2));
}

static void force(struct play *play, uint32_t actor)
{
    write_any(play, actor);
    act_force(play, actor, play_one_in(play, 2));
}

static void stir(struct play *play, uint32_t actor)
{
    play->actors[actor].restless ^= true;
}

static void set_view(struct play *play, uint32_t client, unsigned viewer, uint32_t actor)
{
    struct ref_view view = {.at_point = play_one_in(play, 3)};
    if (view.at_point)
        shift(play, view.point, play->extent);
    else if (!play_one_in(play, viewer ? 2 : 10))
        view.target = actor;
    act_view(play, client, viewer, view);
}

static void look(struct play *play, uint32_t actor)
{
    uint32_t client = some_client(play);
    set_view(play, client, play_one_in(play, 2) ? play_pick(play, THRONG_MAX_VIEWERS) : 0, actor);
}

/* What a client views from, if anything, or else `actor`. */
static uint32_t some_target(struct play *play, uint32_t actor)
{
    uint32_t target = play->draft->clients[some_client(play)].views[0].target;
    return target ? target : actor;
}

static void instigate(struct play *play, uint32_t actor)
{
    act_set_trait(play, actor, THRONG_TRAIT_INSTIGATOR, some_target(play, 0));
}

/* A hidden target takes its viewer along, though nobody there could see it come. */
static void spectate(struct play *play, uint32_t actor)
{
    actor = some_target(play, actor);
    act_set_trait(play, actor, THRONG_TRAIT_HIDDEN, !play_one_in(play, 4));
    put_anywhere(play, actor);
}

static void regroup(struct play *play, uint32_t unused)
{
    (void)unused;
    uint32_t client = some_client(play);
    if (play_one_in(play, 3))
        act_set_client_trait(play, client, THRONG_CLIENT_TRAIT_SPACE, some_space(play));
    else
        act_set_client_trait(play, client, THRONG_CLIENT_TRAIT_GROUPS, some_groups(play));
}

static void set_rate(struct play *play, uint32_t unused)
{
    (void)unused;
    uint32_t client = some_client(play);
    act_set_client_trait(play, client, THRONG_CLIENT_TRAIT_RATE,
                         (uint64_t)ONE_OF(play, 0, 0, 2000, 20000, 2000000));
}

static void kick(struct play *play, uint32_t unused)
{
    (void)unused;
    act_kick(play, some_client(play));
}

#define NEEDS(feature) (1U << FEATURE_##feature)

static const struct {
    void (*make)(struct play *play, uint32_t actor);
    uint32_t weight, features;
} moves[] = {
    {spawn, 30, 0},
    {destroy, 20, 0},
    {write_any, 60, 0},
    {put_anywhere, 20, 0},
    {set_any_trait, 50, 0},
    {link_up, 15, 0},
    {chain, 2, 0},
    {hand_over, 25, 0},
    {hide, 15, 0},
    {force, 15, 0},
    {stir, 10, 0},
    {look, 15, 0},
    {regroup, 10, 0},
    {set_rate, 1, 0},
    {kick, 1, 0},
    {refocus, 5, 0},
    {instigate, 10, 0},
    {spectate, 10, 0},
    {fill, 40, NEEDS(BULK)},
    {turn_coat, 40, NEEDS(BULK)},
    {stow, 20, NEEDS(BULK)},
    {call_new_owner, 20, NEEDS(CALLS)},
    {call, 50, NEEDS(CALLS)},
    {call_server, 25, NEEDS(CALLS)},
    {last_words, 8, NEEDS(CALLS)},
    {spawn_subobject, 20, NEEDS(SUBOBJECTS)},
    {tear_off, 10, NEEDS(ENDINGS)},
    {swap_level, 2, NEEDS(LEVELS)},
};
_Static_assert(COUNT_OF(moves) <= PLAY_ACTIONS, "a play has a weight for each move");

/* The script ---------------------------------------------------------------------------------- */

void script_begin(struct play *play)
{
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (!(moves[i].features & ~play->features))
            play->weights[i] = moves[i].weight * (uint32_t)ONE_OF(play, 0, 1, 1, 1, 4);
    /* In a busy world, one change can cover for another that went unnoticed. */
    play->rounds_per_turn = (uint32_t)ONE_OF(play, 1, 1, 1, 4);
    for (uint32_t count = (uint32_t)ONE_OF(play, 3, 12, 30, 70, 140); count; count--)
        spawn(play, 0);
    for (int count = 0; play_has(play, FEATURE_LEVELS) && count < PLAY_LEVELS; count++)
        swap_level(play, 0);
    for (uint32_t client = 0; client < REF_CLIENTS; client++)
        set_view(play, client, 0, some_actor(play));
}

static void make_move(struct play *play)
{
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        total += play->weights[i];
    uint32_t ticket = play_pick(play, total + 1);
    for (size_t i = 0; i < COUNT_OF(moves); ticket -= play->weights[i++]) {
        if (ticket < play->weights[i]) {
            moves[i].make(play, some_actor(play));
            return;
        }
    }
}

static void walk(struct play *play)
{
    for (uint32_t actor = 1; actor < play->draft->end; actor++) {
        if (!play->actors[actor].restless || !play->draft->actors[actor].alive)
            continue;
        double to[3];
        memcpy(to, play->draft->actors[actor].location, sizeof to);
        shift(play, to, 4 * play->metre);
        act_move(play, actor, to);
        write_any(play, actor);
    }
    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        struct ref_view view = play->draft->clients[client].views[0];
        shift(play, view.point, 3 * play->metre);
        if (view.at_point && client % 2)
            act_view(play, client, 0, view);
    }
}

/* What the moves of earlier rounds have left to do. */
static void follow_up(struct play *play)
{
    for (uint32_t actor = 1; actor < play->draft->end; actor++) {
        struct play_actor *it = &play->actors[actor];
        if (it->chatter) {
            it->chatter--;
            act_call(play, actor, some_targets(play));
        }
        if (it->stowed) {
            it->stowed = false;
            it->restless = true;
            put_anywhere(play, actor);
        }
    }
}

void script_round(struct play *play)
{
    follow_up(play);
    if (!play_one_in(play, 8))
        walk(play);
    if (!play_one_in(play, play->rounds_per_turn))
        return;
    for (uint32_t count = play_pick(play, play_one_in(play, 20) ? 30 : 4); count; count--)
        make_move(play);
}
