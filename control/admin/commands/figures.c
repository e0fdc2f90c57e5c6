#include "control/admin/commands/rows.h"
#include "control/admin/figures/metrics.h"
#include "protocol/bounds.h"

static bool check_actor_list(const struct request *request, struct throng_error *error)
{
    return request_has(request, "near") == request_has(request, "radius") ||
           FAIL(error, THRONG_INVALID, "--near and --radius go together");
}

#define RATES "It may take a second to measure the rates."

/* clang-format off */
#define AT_ONCE {"at_once", &field_bool, AT(figure.at_once), .use = FIELD_HIDDEN}
#define ALL {"all", &field_bool, AT(figure.all), NULL, "also those that are zero"}

const struct command command_status = {
    "status", "show the daemon's health, addresses, sizes and counters",
    ARGUMENTS({"wait", &field_real, AT(wait_s), "SECONDS",
               "how long to wait for the daemon to start", STAYS, 0, 86400}),
    .details = "It succeeds whenever the daemon answers, also if that is not healthy."};

const struct command command_health = {
    HEALTH_COMMAND, "say whether the daemon should be sent players, and fail if not",
    NO_ARGUMENTS,
    .details = "A problem, such as a stuck shard, a link that is down or a drain, makes it fail. A "
               "warning, such as a stalled simulation, does not."};

const struct command command_metrics = {
    METRICS_COMMAND, "print the metrics in Prometheus's text format", ARGUMENTS(CURSOR),
    .list = METRICS_LIST};

const struct command command_cluster = {
    "cluster", "show each appliance of the cluster, with its state, clients and lag",
    ARGUMENTS({"frame_times", &field_bool, AT(figure.frame_times), .use = FIELD_HIDDEN}),
    .details = "An edge shows the others as the origin last told of them. The connection to NATS "
               "and the counters are this appliance's own.",
    .columns = "name role state address clients lag_frames lag_ms silent_ms"};

const struct command command_simulation_list = {
    "simulation list", "list the simulations that are attached or away", ARGUMENTS(CURSOR),
    .details = "One that is away keeps its actors, and its clients' reliable calls wait for it. "
               "in_transit counts the actors that were handed to it, and that it has not received.",
    .list = "simulations"};

const struct command command_simulation_forget = {
    "simulation forget", "destroy all that a simulation that is away has left",
    ARGUMENTS({"name", &field_text, AT(figure.simulation), "NAME", IN_ORDER}),
    .details = "Its actors end, the views and client traits that it set go back to their defaults, "
               "and its kept calls are dropped. Actors in transit to it go back to their givers.",
    EDITS};

const struct command command_shard_list = {
    "shard list", "show each shard's load, rates, times and fullest pool",
    ARGUMENTS(AT_ONCE, CURSOR),
    .details = "--json has more, with every pool. " RATES,
    .list = "shards",
    .columns = "shard connections load_ratio client_ticks_per_s tx_bytes_per_s pass_ms latency_ms "
               "snapshot_age_ms pool_ratio fullest_pool"};

const struct command command_drop_list = {
    "drop list", "show why packets that came in were dropped", ARGUMENTS(ALL, AT_ONCE, CURSOR),
    .details = "Those that begin with nic_ never reached a shard. " RATES, .list = "drops"};

const struct command command_counter_list = {
    "counter list", "show the counters of the shards, of control and of the device",
    ARGUMENTS(ALL, CURSOR), .details = RATES, .list = "counters"};

const struct command command_class_list = {
    "class list", "show each class's actors and bandwidth",
    ARGUMENTS(AT_ONCE, CURSOR),
    .details = "Bytes are those of records, without packets' headers. " RATES,
    .list = "classes", .columns = "class actors updates_per_s sent_bytes_per_s total_bytes"};

const struct command command_class_show = {
    "class show", "show a class's settings, and the bandwidth of each property",
    ARGUMENTS({"class", &field_text, AT(class_path), "CLASS", IN_ORDER}),
    .details = "It measures for one second. A setting that is left out has the daemon's default.",
    .example = "/Game/Player"};

const struct command command_actor_list = {
    "actor list", "list the actors that match every filter",
    ARGUMENTS({"class", &field_text, AT(class_path), "CLASS", "only those of exactly this class"},
              {"owner", &argument_owner, AT(owner), "CLIENT",
               "only those that this client owns, or none"},
              SPACE("only those in this space"),
              {"near", &argument_point, AT(at), "X,Y,Z", "only those within --radius of here"},
              {"radius", &field_real, AT(figure.radius), "LENGTH", "in the game's units",
               .max = 1e9},
              {"limit", &field_u32, AT(figure.limit), "N", "stop after so many",
               .min = 1, .max = MAX_ACTORS},
              CURSOR),
    .details = "The world goes on meanwhile. An actor that matches throughout is listed once. An "
               "actor that is relevant with another has the position of that one.",
    .example = "--class /Game/Crate --near 0,0,0 --radius 50", .check = check_actor_list,
    .list = "actors"};

const struct command command_actor_show = {
    "actor show", "show an actor's owner, traits, links and properties", ARGUMENTS(GUID),
    .details = "Values are as last written, whoever may see them. Those too long to show here are "
               "named under omitted, for 'actor get'. simulation names the one with authority, and "
               "in_transit says that it has yet to receive the actor. An edge shows neither."};

const struct command command_actor_get = {
    "actor get", "list the items of a collection or an array, or show one long value",
    ARGUMENTS(GUID, {"property", &field_text, AT(figure.property), "PROPERTY", IN_ORDER}, CURSOR),
    .details = "An item with thousands of numbers within it is given as its stored form, in hex.",
    .list = "items"};
/* clang-format on */
