/* `replay`: plays a recording into the daemon, as a simulation would have. */
#include <inttypes.h>
#include <math.h>

#include "control/admin/client.h"
#include "control/admin/json.h"
#include "control/cli/interrupt.h"
#include "control/cli/print.h"
#include "control/cli/recording/stand_in.h"
#include "control/cli/run.h"

struct player {
    const struct recording_arguments *arguments;
    struct reel reel;
    struct reel_frame frame;
    struct stand_in stand_in;
    struct reel_clock clock;
    uint64_t pass_began_us;
    uint64_t frames, passes, last_frame;
    uint64_t other_actors; /* that the world had at the start, and keeps */
    bool stops;            /* at the arguments' last frame */
    bool is_cut, is_quiet;
};

static uint64_t due_us(const struct player *player, double played_us)
{
    double speed = player->arguments->speed;
    return speed > 0 ? player->pass_began_us + (uint64_t)fmin(played_us / speed, 0x1p62) : 0;
}

static bool is_last(const struct player *player)
{
    return player->stops && player->frame.number >= player->arguments->last_frame;
}

/* The first frame is in hand. The pass ends at the last, the one that was asked for or a signal. */
static bool play_pass(struct player *player, struct throng_error *error)
{
    stand_in_renew(&player->stand_in);
    player->clock = (struct reel_clock){0};
    player->pass_began_us = line_clock_us();
    player->passes++;
    enum reel_step step = REEL_FRAME;
    while (step == REEL_FRAME) {
        uint64_t stamp_us =
            due_us(player, reel_clock_advance(&player->clock, &player->reel, &player->frame));
        if (!stand_in_idle(&player->stand_in, stamp_us, error))
            return false;
        if (interrupt_has_come())
            return true;
        if (!stand_in_commit(&player->stand_in, &player->frame, stamp_us, error))
            return FAIL_WITHIN(error, "at or before frame %" PRIu64, player->frame.number);
        player->frames++;
        player->last_frame = player->frame.number;
        step = is_last(player) ? REEL_END : reel_read(&player->reel, &player->frame, error);
    }
    if (step == REEL_CUT && !player->is_cut && !player->is_quiet)
        fprintf(stderr, "%s, and has played to the last of them, frame %" PRIu64 ".\n",
                error->message, player->last_frame);
    player->is_cut |= step == REEL_CUT;
    if (step == REEL_FAILED && stand_in_finish(&player->stand_in, NULL))
        error_prefix(error, "played to frame %" PRIu64, player->last_frame);
    return step != REEL_FAILED;
}

static bool read_first(struct player *player, struct throng_error *error)
{
    const struct recording_arguments *arguments = player->arguments;
    if ((arguments->loops && !reel_rewind(&player->reel, error)) ||
        reel_read(&player->reel, &player->frame, error) != REEL_FRAME)
        return false;
    return !player->stops || arguments->last_frame >= player->frame.number ||
           FAIL(error, THRONG_NOT_FOUND, "%s begins at frame %" PRIu64 ", which is after --until",
                arguments->path, player->frame.number);
}

static bool play(struct player *player, struct throng_error *error)
{
    while (play_pass(player, error)) {
        uint64_t next_us =
            due_us(player, player->clock.played_us + US_PER_S / player->reel.label.tick_hz);
        if (player->arguments->loops && !stand_in_idle(&player->stand_in, next_us, error))
            break;
        if (!player->arguments->loops || interrupt_has_come())
            return stand_in_finish(&player->stand_in, error);
        if (!read_first(player, error))
            break;
    }
    return false;
}

/* What an earlier replay of this name has left is about to be replaced. */
static bool count_other_actors(struct player *player, struct throng_error *error)
{
    const char *run_dir = admin_run_dir(), *own = player->arguments->name;
    json_t *status = admin_call(run_dir, command_status.name, NULL, 0, error), *simulation;
    json_t *list =
        status ? admin_call(run_dir, command_simulation_list.name, NULL, 0, error) : NULL;
    json_int_t count = json_integer_value(json_object_get(status, "actors"));
    size_t index;
    json_array_foreach (json_object_get(list, command_simulation_list.list), index, simulation)
        if (strcmp(json_string_value(json_object_get(simulation, "name")) ?: "", own) == 0)
            count -= json_integer_value(json_object_get(simulation, "actors"));
    player->other_actors = count > 0 ? (uint64_t)count : 0;
    bool good = list;
    json_decref(status);
    json_decref(list);
    return good;
}

static void warn_of_other_actors(const struct player *player)
{
    if (player->other_actors && !player->is_quiet)
        fprintf(stderr,
                "This throngd has %" PRIu64 " other actors, which stay: if it is the one that was "
                "recorded, clients see each twice. To take the replay's out again, run "
                "'throngctl simulation forget %s'.\n",
                player->other_actors, player->arguments->name);
}

static void report(const struct request *request, const struct player *player, uint64_t took_us)
{
    double took_s = (double)max_u64(took_us, 1) / US_PER_S;
    uint64_t lost = player->stand_in.lost_spawns;
    if (lost && !player->is_quiet)
        fprintf(stderr,
                "%" PRIu64 " actors were not spawned, for want of room; the recorded daemon had "
                "max_actors %" PRIu32 ".\n",
                lost, player->reel.label.max_actors);
    json_t *result =
        json_pack("{so so so sf sf so so sb}", "frames", exact_uint(player->frames), "last_frame",
                  exact_uint(player->last_frame), "passes", exact_uint(player->passes), "elapsed_s",
                  took_s, "applied_per_s", round((double)player->frames / took_s * 10) / 10,
                  "lost_spawns", exact_uint(lost), "other_actors", exact_uint(player->other_actors),
                  "cut_short", player->is_cut);
    print_result(request, result);
    json_decref(result);
}

bool run_replay(const struct request *request, struct throng_error *error)
{
    const struct recording_arguments *arguments = &request->recording;
    struct player player = {arguments, .stops = request_has(request, "until"),
                            .is_quiet = request->json};
    interrupt_catch();

    bool good = reel_open(&player.reel, arguments->path, error) && read_first(&player, error);
    if (good) {
        good = stand_in_open(&player.stand_in, arguments->name, error) &&
               count_other_actors(&player, error);
        warn_of_other_actors(&player);
        uint64_t began_us = line_clock_us();
        good = good && play(&player, error);
        if (good)
            report(request, &player, line_clock_us() - began_us);
        stand_in_close(&player.stand_in);
    }
    reel_close(&player.reel);
    return good;
}
