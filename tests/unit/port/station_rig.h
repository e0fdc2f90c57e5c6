/* A station with both families, on a clock that the test moves. */
#pragma once

#include "tests/unit/port/helpers.h"
#include "tests/unit/port/neighbours.h"

struct station_rig {
    struct station station;
    uint64_t now_us;
    struct own_frame frame; /* what arrives next */
    struct inbound packet;  /* the last that did; its data is gone */
    struct own_frame reply; /* to that */
    size_t spoken_count;    /* by the last call of speak() */
    struct own_frame spoken[5];
};

extern struct station_rig rig;

/* Bytes to put in a frame, and what then becomes of it. */
struct fault {
    const char *what;
    size_t offset;
    const uint8_t *bytes;
    size_t size;
    enum counter outcome;
};

void start_station(struct station_config config);
void start_plain_station(void);

void load(const uint8_t *sample, size_t size);

/* Gives the station a copy of the frame that a sanitizer guards closely. */
enum counter judge(void);
enum counter hear(const uint8_t *sample, size_t size);

/* Puts right the checksums of an untagged frame's IPv4 header and ICMP. */
void mend_checksums(void);

/* Tries each on its own copy of the sample, with mended checksums unless they are the fault. */
void expect_faults(const uint8_t *sample, size_t size, const struct fault *faults, size_t count);

/* Moves the clock on, and returns how many frames the station then sends of its own accord. */
size_t speak(uint64_t later_us);

bool frame_is(const struct own_frame *frame, const uint8_t *sample, size_t size);
