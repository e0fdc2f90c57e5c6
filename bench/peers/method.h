/* How the floor is timed, and so all that stands beside it: the best of some windows' means. */
#pragma once

enum {
    METHOD_WINDOWS = 5,
    METHOD_WINDOW_TICKS = 32,
    METHOD_WARM_TICKS = 4,
};
