#include "tests/sim/rig/rules.h"

#include "protocol/traits.h"

struct rig *rig;
struct player *ann, *bob;
const struct throng_class *plain, *global, *personal, *slow;

void rules_start_with(struct rig_options options)
{
    rig = rig_create(options);
    ann = game_join(rig, 7);
    bob = game_join(rig, 8);
    plain = game_class(rig, (struct throng_class_spec){0});
    global = game_class(rig, (struct throng_class_spec){.always_relevant = true});
    personal = game_class(rig, (struct throng_class_spec){.only_relevant_to_owner = true});
    slow = game_class(rig, (struct throng_class_spec){.update_hz = 1});
    game_frames(rig, 5);
}

void rules_start(void)
{
    rules_start_with(rig_defaults());
}

void rules_stop(void)
{
    rig_destroy(rig);
}

unsigned holders_of(throng_actor actor)
{
    cr_assert_neq(throng_server_guid(rig->server, actor), 0);
    return (game_replica(ann, actor) ? ANN : 0) | (game_replica(bob, actor) ? BOB : 0);
}

void expect_ok(enum throng_status status)
{
    if (status != THRONG_OK)
        cr_assert_fail("%s", throng_server_error(rig->server));
}

void give_trait(throng_actor actor, enum throng_trait trait, uint64_t value)
{
    enum throng_kind kind = actor_traits[trait].kind;
    expect_ok(throng_server_set_trait(rig->server, actor, trait,
                                      kind == THRONG_KIND_ACTOR  ? throng_reference(value)
                                      : kind == THRONG_KIND_BOOL ? throng_bool(value)
                                                                 : throng_uint(value)));
}

void give_client_trait(const struct player *player, enum throng_client_trait trait, uint64_t value)
{
    expect_ok(throng_server_set_client_trait(rig->server, player->id, trait, throng_uint(value)));
}

void give_to(throng_actor actor, const struct player *owner)
{
    expect_ok(throng_server_set_owner(rig->server, actor, owner ? owner->id : THRONG_NO_CLIENT));
}

void hide_from(throng_actor actor, const struct player *player, bool hidden)
{
    expect_ok(throng_server_hide(rig->server, actor, player->id, hidden));
}

void view_from(const struct player *player, unsigned viewer, throng_actor actor)
{
    expect_ok(throng_server_viewer_actor(rig->server, player->id, viewer, actor));
}

throng_actor spawn_linked(const struct throng_class *cls, enum throng_trait link,
                          throng_actor target)
{
    throng_actor actor = game_spawn(rig, cls, FAR, FAR);
    give_trait(actor, link, target);
    return actor;
}

void fatten(throng_actor actor)
{
    char name[701] = {0};
    memset(name, 'x', sizeof name - 1);
    game_set(rig, actor, NAME, throng_string(name));
}

void frame_without(struct path *path)
{
    path->loss = 1;
    rig_frame(rig);
    path->loss = 0;
}

void hand_over(const struct player *player, const struct packet *packet)
{
    throng_client_receive(player->client, packet->data, packet->size, rig->now.us);
}

void expect_traffic_to_stop(void)
{
    game_frames(rig, 30);
    uint64_t before = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
    game_frames(rig, REST_FRAMES);
    cr_assert_eq(rig_counter(rig, COUNTER_PAYLOAD_BYTES), before, "state still travels");
}

struct player *join_with(uint64_t client_id, struct throng_client_callbacks callbacks)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    struct token_order order = rig_order(rig, client_id);
    token_issue(&rig->realm, &order, &rig->random, token);
    struct player *player =
        rig_add_player(rig, token, (struct throng_client_options){.callbacks = callbacks});
    player->id = client_id;
    cr_assert_eq(rig_await(player), THRONG_DISCONNECT_NONE);
    game_view(player, 0, 0);
    game_frames(rig, 5);
    return player;
}
