#include "control/admin/commands/rows.h"
#include "protocol/feed.h"

static bool check_replay(const struct request *request, struct throng_error *error)
{
    const char *name = request->recording.name;
    return feed_name_is_valid(name, strlen(name)) || FAIL(error, THRONG_INVALID, FEED_NAME_RULE);
}

/* clang-format off */
#define PATH {"file", &field_text, AT(recording.path), "FILE", \
              .use = (FIELD_REQUIRED | FIELD_NO_FLAG | FIELD_NO_KEY)}

const struct command command_record = {
    "record", "write the world, and then each of its frames, to a file",
    .details = "It can begin at any moment of a match, and ends at the first limit or on Ctrl-C. "
               "The file has mode 0600, since it holds what every client is sent. FILE may be - "
               "for standard output.",
    .example = "match.rec --seconds 60",
    ARGUMENTS(PATH,
              {"seconds", &field_real, AT(recording.seconds), "SECONDS", "end after so long",
               STAYS, .min = 0.01, 1e7},
              {"frames", &field_u32, AT(recording.frames), "N",
               "end after so many, of which the first is the whole world", STAYS, .min = 1,
               UINT32_MAX},
              {"force", &field_bool, AT(recording.replaces), NULL,
               "write over a file that exists", STAYS})};

const struct command command_replay = {
    "replay", "play a recording into the daemon, in place of a simulation",
    .details = "It replaces what an earlier replay of that name has left, admits every client, and "
               "leaves the world as of its last frame. A file that is cut short plays to its last "
               "whole frame. FILE may be - for standard input.",
    .example = "match.rec --speed 4 --until 1800",
    .check = check_replay,
    ARGUMENTS(PATH,
              {"speed", &field_real, AT(recording.speed), "FACTOR",
               "times as fast as it was recorded, or 0 for as fast as the daemon takes it", STAYS,
               .min = 0, 1e6},
              {"until", &field_u64, AT(recording.last_frame), "FRAME",
               "stop after the frame that had this number", STAYS},
              {"loop", &field_bool, AT(recording.loops), NULL, "begin again, until Ctrl-C", STAYS},
              {"name", &field_text, AT(recording.name), "NAME", "the simulation that it is",
               STAYS})};

const struct command command_recording_show = {
    "recording show", "check a recording, and show what it holds",
    .details = "It needs no daemon.",
    ARGUMENTS(PATH)};

const struct command command_recording_clients = {
    "recording clients", "list the client ids that a recording gives a view, a trait or a new actor",
    .details = "It needs no daemon. A client that connects to a replay with such an id is sent "
               "what that player was.",
    ARGUMENTS(PATH, CURSOR), .list = "clients"};
/* clang-format on */
