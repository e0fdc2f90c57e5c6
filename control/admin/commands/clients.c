#include "control/admin/commands/rows.h"
#include "protocol/bounds.h"

static bool check_client_set(const struct request *request, struct throng_error *error)
{
    return request_has_any_trait(request) ||
           FAIL(error, THRONG_INVALID, "nothing to set: give a trait");
}

static bool check_view(const struct request *request, struct throng_error *error)
{
    if (request_has(request, "at") == request_has(request, "actor"))
        return FAIL(error, THRONG_INVALID, "give either --at or --actor");
    if (request_has(request, "yaw") && !request_has(request, "at"))
        return FAIL(error, THRONG_INVALID, "--yaw goes with --at; an actor has its own facing");
    return true;
}

static bool check_impair(const struct request *request, struct throng_error *error)
{
    bool impairs = request_has(request, "loss") || request_has(request, "delay_ms") ||
                   request_has(request, "jitter_ms") || request_has(request, "rate_bytes_per_s");
    return impairs != request->client.off ||
           FAIL(error, THRONG_INVALID,
                "give --loss, --delay-ms, --jitter-ms or --rate-bytes-per-s, or else --off");
}

/* clang-format off */
const struct command command_client_list = {
    "client list", "list the clients that are connected to this appliance",
    .details = "A client that joins or leaves meanwhile may be listed or not. Its rate is the "
               "least of its limit and what its path seems to carry. What is sent counts only "
               "the packets of state that it acked in the last tenth of a second or tick.",
    ARGUMENTS({"shard", &field_u32, AT(client.shard), "N", "only those of this shard",
               .max = MAX_SHARDS - 1},
              SPACE("only those in this space"),
              {"saturated", &field_bool, AT(client.saturated), NULL,
               "only those whose last tick did not fit their rate"},
              {"min_rtt_ms", &field_real, AT(client.least_rtt_ms), "MS",
               "only those with a round trip of at least this", .max = 1e6},
              CURSOR),
    .list = "clients",
    .columns = "client_id address shard state rtt_ms sent_bytes_per_s rate_bytes_per_s channels "
               "saturated"};

const struct command command_client_show = {
    "client show", "show one client's connection",
    .details = "Its state is connecting, awaiting_admission, not_ready, syncing, playing, or "
               "silent, in which it gets no state until it is heard again.",
    ARGUMENTS(CLIENT)};

const struct command command_client_channels = {
    "client channels", "list the actors that a client holds",
    .details = "A channel is waiting until its open is sent, opening until that is acked, then "
               "open, and closing until its close is acked. It is current when the client has "
               "acked the actor's newest core. One whose actor has been destroyed has no guid. "
               "A level takes one too, of the class /Throng/Level.",
    ARGUMENTS(CLIENT, CURSOR),
    .list = "channels",
    .columns = "guid class state current lingering priority last_sent_ms last_acked_frame"};

const struct command command_client_impair = {
    "client impair", "give one connection a bad network, to test a game",
    .details = "Loss, delay and jitter apply in each direction, so a round trip grows by twice "
               "the delay. Each call replaces the last, and it ends with the connection. A "
               "shard impairs at most 16 at once, and holds up to 512 packets of each in each "
               "direction; more are lost.",
    .example = "7 --loss 5 --delay-ms 75",
    ARGUMENTS(CLIENT,
              {"loss", &field_real, AT(client.loss_percent), "PERCENT", "of the packets",
               .max = 100},
              {"delay_ms", &field_real, AT(client.delay_ms), "MS", "added to each", .max = 2000},
              {"jitter_ms", &field_real, AT(client.jitter_ms), "MS",
               "up to so much more, at random, without reordering", .max = 1000},
              {"rate_bytes_per_s", &field_u32, AT(client.cap_bytes_per_s), "N",
               "a bottleneck toward the client, which queues for half a second",
               .min = 1000, 100000000},
              {"off", &field_bool, AT(client.off), NULL, "end the impairment"}),
    .check = check_impair};

const struct command command_client_set = {
    "client set", "change a client's traits, connected or not",
    .example = "7 --rate-bytes-per-s 20000", ARGUMENTS(CLIENT), TRAITS(client_traits),
    .check = check_client_set, EDITS};

const struct command command_client_view = {
    "client view", "set where a client looks from, connected or not",
    ARGUMENTS(CLIENT,
              {"at", &argument_point, AT(at), "X,Y,Z", "from a point"},
              {"yaw", &field_real, AT(yaw_degrees), "DEGREES",
               "with --at: the direction, from +X toward +Y", .min = -DBL_MAX, DBL_MAX},
              {"actor", &argument_target, AT(guid), "GUID",
               "from an actor, or none for no view"},
              {"viewer", &field_u32, AT(viewer), "N", "which viewer of a split screen, from 0 to 3",
               .max = THRONG_MAX_VIEWERS - 1}),
    .check = check_view, EDITS};

const struct command command_client_why = {
    "client why", "say why an actor is relevant to a client, or is not",
    .details = "It also gives the channel's state, its priority, and when it was last sent and "
               "acked. The priority is its weight times the seconds since it was last sent, or 0 "
               "while it is current. The ack is given as the frame that the client has it from, "
               "and for the last 1,024 frames as that frame's age. A crowd's channel may not know "
               "when it was sent, and its priority goes by the ack. Of a client on an edge, the "
               "origin gives that appliance in place of the channel.",
    ARGUMENTS(CLIENT, GUID)};

const struct command command_client_admit = {
    "client admit", "let a connected client into a space",
    ARGUMENTS(CLIENT, SPACE("which one, if not 0")), EDITS};

#define AWAITS_EDGE "For a client on an edge, the origin waits until that edge has confirmed it, " \
                    "and fails after 3 s."

const struct command command_client_refuse = {
    "client refuse", "end a client's connection, and tell it why",
    .details = AWAITS_EDGE,
    ARGUMENTS(CLIENT,
              {"reason", &argument_reason, AT(reason), "TEXT", "words for the player, up to 127 bytes"}),
    EDITS};

const struct command command_client_kick = {
    "client kick", "end a client's connection",
    .details = AWAITS_EDGE, ARGUMENTS(CLIENT)};
/* clang-format on */
