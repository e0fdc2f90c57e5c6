/* Keeps a conduit to the appliance up: dials, proves the key, and tries again. It never blocks. */
#pragma once

#include "protocol/tunnel/conduit.h"
#include "protocol/tunnel/handshake.h"
#include "sdk/server/socket/target.h"

enum line_state {
    LINE_DOWN,
    LINE_CALLING, /* TCP is connecting, and the call is not sent */
    LINE_CALLED,
    LINE_UP,
};

struct line {
    struct target target; /* of the next dial; it may be replaced at any time */
    enum line_state state;
    struct conduit conduit;
    bool was_refused; /* the last try failed in a way that only a person can cure */

    unsigned dials;
    int64_t pause_ms;
    int64_t due_ms; /* to dial again, or to give up a handshake; once up, when that was */

    int waiter, timer; /* an epoll descriptor, which has the timer and any socket */
    uint32_t watched_events;
    int64_t armed_ms;

    struct noise noise;
    uint8_t call[TUNNEL_CALL_BYTES], answer[TUNNEL_ANSWER_BYTES];
    size_t answer_size;
    struct tunnel tunnel;
};

int64_t line_now_ms(void);

/* The line starts zeroed, but for its target. Call line_close() also after a failure. */
bool line_open(struct line *line, struct throng_error *error);
void line_close(struct line *line);

/* Does what is due on a line that is not up. False: a try has failed, and another will follow. */
bool line_advance(struct line *line, struct throng_error *error);

/* Hangs up, and dials again after a pause. That grows while the line does not stay up. */
void line_drop(struct line *line);

enum line_need {
    NEED_INPUT, /* or to advance */
    NEED_ROOM,  /* that too, or to send */
    NEED_POLL,  /* at once */
    NEED_NOTHING,
};

/* Says what makes `waiter` readable. Call it after any of the above. */
void line_watch(struct line *line, enum line_need need);
