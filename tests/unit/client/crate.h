/* Classes with composite and bulk properties, and payloads that open and fill their actors. */
#pragma once

#include "tests/unit/client/soldier.h"

/* A crate has the soldier's RPCs too. So has a barrel, and a shell is temporary with just a core.
 */
enum {
    CRATE_GUID = 31,
    BARREL_GUID = 33,
    SHELL_GUID = 35,
};
enum {
    WEIGHT, /* a uint8 */
    CREW,   /* up to three actors */
    MESH,   /* an asset */
    NOTE,   /* a bulk string */
    STOCK,  /* a uint8 up to 100 by a uint8 */
    GUESTS, /* owner-only: an actor by a uint8 */
};

/* A suite's set-up: that of a soldier, with the classes known and a FRAME in the next payload. */
void crate_start(void);
void crate_stop(void);

/* Each actor is in the slot of its NetGUID's number, unless `slot` says another. */
struct crate {
    uint64_t guid, slot;
    uint64_t cls;   /* a crate's for 0 */
    unsigned flags; /* besides the first section */
    uint64_t outer;
    uint64_t level, placement; /* as on the wire. With OPEN_DIFFERENCES no record is added */
    uint8_t weight;
    uint64_t crew[3]; /* up to the first 0 */
    uint64_t mesh;
};

/* These append to the next payload. */
void add_crate_of(const struct crate *crate);
#define add_crate(...) add_crate_of(&(struct crate){.guid = __VA_ARGS__})
void add_crate_hit(const struct crate *crate, uint8_t number);
void add_tear_off(const struct crate *crate);
void add_asset(const char *path);
void add_end(uint64_t slot);
void add_leave(uint64_t slot);

/* How many bulk fragments have been added. */
extern uint64_t bulk_added;
void add_bulk_fragment(const void *data, size_t size, bool ends);

/* Each of these is a whole bulk entry of one item. */
void add_item(uint64_t slot, int property, uint32_t cell, const void *item, size_t size);
void add_stock(uint64_t slot, uint32_t cell, uint8_t key, uint8_t value);
void add_guest(uint64_t slot, uint32_t cell, uint8_t key, uint64_t guest);
void add_note(uint64_t slot, const char *text);

/* Each delivers the payload, and starts another with the next frame. */
void next_packet(void);
void expect_next(const char *expected);

/* A client's next send has these callbacks. */
void expect_on_send(const char *expected);

struct throng_replica *replica_of(uint64_t guid);
uint64_t weight_of(const struct throng_replica *replica);

/* Such as "1=10 2=20 ", by rising key. It lasts until the next call. */
const char *items_of(const struct throng_replica *replica, int property);
void expect_text(struct throng_value value, const char *expected);
