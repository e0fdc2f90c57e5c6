/* "actor call" on the admin socket, against a real world. */
#include <stdio.h>

#include "control/admin/answer.h"
#include "tests/criterion.h"

static const struct throng_property_spec args[] = {
    {"text", THRONG_TYPE_STRING, .max_bytes = 2000},
    {"volume", THRONG_TYPE_UINT8, .min = 1, .max = 11},
    {.name = "to", .type = THRONG_TYPE_ACTOR},
};
static const struct throng_rpc_spec rpcs[] = {
    {"say", THRONG_RPC_MULTICAST, false, args, COUNT_OF(args)},
    {.name = "ask", .to = THRONG_RPC_SERVER},
};

static struct appliance appliance;
static json_t *answer;
static json_int_t guid;

static void publish(void *context, const struct snapshot *snapshot)
{
    (void)context, (void)snapshot;
}

static void retire(void *context, struct garbage *garbage)
{
    (void)context;
    garbage_release(garbage);
}

static struct instant now(void)
{
    return (struct instant){0};
}

/* Returns the refusal's message, or "". */
static const char *ask(const char *line)
{
    json_decref(answer);
    answer = admin_answer(&appliance, line, strlen(line), &(struct errand){0});
    return json_string_value(json_object_get(json_object_get(answer, "error"), "message")) ?: "";
}

static const char *call(const char *rpc, const char *members)
{
    char line[4096];
    snprintf(line, sizeof line,
             "{\"version\":1,\"command\":\"actor call\",\"guid\":%" JSON_INTEGER_FORMAT
             ",\"rpc\":\"%s\",\"properties\":{%s}}",
             guid, rpc, members);
    return ask(line);
}

static void start(void)
{
    appliance.now = now;
    appliance.world = world_create(&(struct world_config){
        .capacity = {.shards = 1, .connections = 1, .actors = 1},
        .model = model_defaults(),
        .hooks = {publish, retire},
        .random = random_from_number(1),
    });
    struct throng_class_spec spec = {"/Herald", .rpcs = rpcs, .rpc_count = COUNT_OF(rpcs)};
    cr_assert(world_add_class(appliance.world, class_create(&spec, NULL), NULL));
    ask("{\"version\":1,\"command\":\"actor spawn\",\"class\":\"/Herald\"}");
    cr_assert_eq(json_unpack(answer, "{s{sI}}", "result", "guid", &guid), 0);
}

static void stop(void)
{
    json_decref(answer);
    world_destroy(appliance.world);
}

TestSuite(actor_call, .init = start, .fini = stop);

static void expect_refusal(const char *message, const char *part)
{
    cr_expect(strstr(message, part), "'%s' does not mention '%s'", message, part);
}

Test(actor_call, takes_any_of_the_arguments_in_any_order)
{
    cr_assert_str_eq(call("say", ""), "");
    cr_assert_str_eq(call("say", "\"volume\":11,\"text\":\"hear ye\""), "");
    cr_assert_eq(world_status(appliance.world).calls_out, 2);
}

Test(actor_call, is_refused_with_the_cause_and_commits_nothing)
{
    char speech[1100];
    snprintf(speech, sizeof speech, "\"text\":\"%1024s\"", "");
    expect_refusal(call("sya", ""), "class /Herald: unknown RPC 'sya'; did you mean 'say'?");
    expect_refusal(call("ask", ""), "RPC ask is for the owning client to call");
    expect_refusal(call("say", "\"volum\":1"), "unknown argument 'volum'; did you mean 'volume'?");
    expect_refusal(call("say", "\"volume\":12"), "volume");
    expect_refusal(call("say", "\"to\":99"), "to: there is no actor 99");
    expect_refusal(call("say", speech), "the limit is 1024");
    guid = 98;
    expect_refusal(call("say", ""), "there is no actor 98");
    struct world_status status = world_status(appliance.world);
    cr_assert(status.commits == 1 && status.commits_refused == 0);
}
