/* Admin requests, to a world with a game under way and a client that is being served. */
#include "control/admin/answer.h"
#include "control/admin/json.h"
#include "control/admin/protocol.h"
#include "tests/fuzz/drama.h"

enum {
    REQUEST,
    ACT,
    WAIT,
    VERBS
};

static struct rig *rig;

static struct instant now(void)
{
    return rig->now;
}

/* Returns whether it was carried out. */
static bool ask(struct appliance *appliance, struct reader request, struct throng_error *error)
{
    uint64_t before = world_digest(rig->world);
    char *copy = (char *)exact_copy(request);
    struct errand errand = {0};
    json_t *answer;
    while (!(answer = admin_answer(appliance, copy, reader_left(&request), &errand))) {
        cr_assert_lt(rig->now.us - errand.began_us, 6 * US_PER_S, "an answer is put off for ever");
        rig_run_ms(rig, 2);
        before = world_digest(rig->world);
    }
    free(copy);

    char *line = line_of_json(answer);
    cr_assert(line && strchr(line, '\n') == line + strlen(line) - 1, "an answer is one line");
    json_t *result = admin_open_answer(answer, error);
    if (!result) {
        cr_assert(json_is_object(json_object_get(answer, "error")) && error->message[0] &&
                      error->status != THRONG_NO_MEMORY,
                  "a refusal gives no cause: %s", line);
        cr_assert_eq(world_digest(rig->world), before, "a refusal changed the world: %s", line);
    }
    free(line);
    json_decref(result);
    json_decref(answer);
    return result;
}

static void play(struct reader script, bool must_succeed)
{
    json_object_seed(1);
    rig = rig_create(small_rig(1));
    struct appliance appliance = {.world = rig->world,
                                  .shards = {rig->shards[0]},
                                  .realm = &rig->realm,
                                  .listen = rig->address,
                                  .public_address = rig->address,
                                  .random = random_from_number(1),
                                  .now = now};
    struct drama drama = drama_begin(rig->server);
    struct player *player = drama_join(rig, LEAD_ID, (struct throng_client_options){0});
    drama_act(&drama, 0);
    drama_act(&drama, 2);
    pass_time(rig, 35);

    for (struct step step; script_next(&script, VERBS, &step);) {
        struct throng_error error;
        if (step.verb == REQUEST && !ask(&appliance, step.bytes, &error))
            cr_assert(!must_succeed, "%s", error.message);
        if (step.verb == ACT)
            drama_act(&drama, read_u8(&step.bytes) % 5);
        if (step.verb != REQUEST)
            pass_time(rig, step.verb == WAIT ? read_u8(&step.bytes) : 0);
    }
    pass_time(rig, 35);
    cr_assert_neq(throng_client_reason(player->client), THRONG_DISCONNECT_PROTOCOL_ERROR);
    rig_destroy(rig);
}

void target_run(struct reader script)
{
    play(script, false);
}

#define ASK(...) "{\"version\":1,\"command\":" #__VA_ARGS__ "}"

/* The hero has NetGUID 2, and the crate 4. */
/* clang-format off */
static const char *const requests[] = {
    ASK("status"),
    ASK("health"),
    ASK("metrics"),
    ASK("shard list"),
    ASK("drop list","all":true),
    ASK("counter list","cursor":0),
    ASK("class list","at_once":true),
    ASK("class show","class":"/Hero"),
    ASK("actor list","class":"/Hero","near":"0,0,0","radius":50,"limit":9,"cursor":1),
    ASK("actor show","guid":2),
    ASK("actor get","guid":2,"property":"bag"),
    ASK("client list","saturated":false,"min_rtt_ms":0,"cursor":0),
    ASK("client show","client_id":1),
    ASK("client channels","client_id":1,"cursor":0),
    ASK("actor spawn","class":"/Crate","owner":"1","groups":"3","properties":{"position":"1,2,3"}),
    ASK("actor spawn","class":"/Tool","outer":2,"custom":true,"properties":{"wear":7}),
    ASK("actor set","guid":2,"force":true,"properties":{"position":[1,2.5,3],"yaw":"90",
        "alive":true,"karma":-4,"stance":"low","speed":3,"mass":1e3,"aim":"0,1,0","target":4}),
    ASK("actor set","guid":2,"properties":{"turn":[0,0,0,1],"name":"Bo","badge":"0a0b",
        "mesh":"/Mesh","runes":"[1,2]","hand":{"item":"/Axe","maker":4,"note":"x"}}),
    ASK("actor set","guid":2,"properties":{"bag.5":{"item":"/Gem"},"titles":["sir","dr"]},
        "remove":["bag.2"],"files":{"story":"6869"}),
    ASK("actor set","guid":2,"properties":{"bag":{"1":{"note":"a"}}}),
    ASK("actor set","guid":4,"owner":"none","parent":2,"cull_distance":9,"sleep":true),
    ASK("actor call","guid":2,"rpc":"tell","properties":{"words":"hi"}),
    ASK("actor call","guid":2,"rpc":"bang","properties":{"with":{"maker":2}}),
    ASK("actor hide","guid":2,"client_id":1),
    ASK("actor unhide","guid":2,"client_id":1),
    ASK("actor destroy","guid":2),
    ASK("actor tear-off","guid":2),
    ASK("level add","space":2,"level":{"name":"/Pier","placements":[{"path":"a","class":"/Hero",
        "values":{"health":5,"mesh":"/Mesh"}},{"path":"b","class":"/Crate"}]}),
    ASK("level remove","name":"/Docks"),
    ASK("client set","client_id":1,"space":2,"groups":"1","rate_bytes_per_s":20000),
    ASK("client view","client_id":1,"at":"1,2,3","yaw":45,"viewer":1),
    ASK("client view","client_id":1,"actor":4),
    ASK("client why","client_id":1,"guid":4),
    ASK("client admit","client_id":1,"space":1),
    ASK("client refuse","client_id":1,"reason":"no"),
    ASK("client kick","client_id":1),
    ASK("token create","client_id":7,"expire":60,"timeout":5),
    ASK("token create","client_id":7,"address":["192.0.2.1:1","[2001:db8::1]:2"]),
};
/* clang-format on */

/* Each is tried, so that a seed that has gone out of date is noticed. */
void target_write_seeds(void)
{
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        char step[512], name[16];
        int size = snprintf(step, sizeof step, "%c%s", REQUEST, requests[i]);
        play(reader_of(step, (size_t)size), true);
        seed_step(REQUEST, requests[i], strlen(requests[i]));
        seed_byte_step(WAIT, 35);
        seed_byte_step(ACT, (uint8_t)i);
        snprintf(name, sizeof name, "request-%zu", i);
        seed_save(name);
    }
}
