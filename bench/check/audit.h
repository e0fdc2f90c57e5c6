/* What the files that audit share. */
#pragma once

#include "bench/check/judge.h"

/* One look at all that a client holds.  */
struct audit {
    struct witness *witness;
    uint64_t lingering; /* what has been out of range since this step must be gone */
    uint64_t stocked;   /* as the next, for inventories; 0 if they cannot be judged yet */
    uint64_t noticed;   /* what has been in range since this step must be there */
    uint64_t fresh;     /* what is held must be as new as this step */
    uint64_t closed;    /* what was destroyed by this step must be gone */
    uint64_t newest;
    uint64_t fired; /* a projectile that was fired after this step need not be there yet */
    bool settled, counts;
    uint32_t differences;
    bool widened;
    uint64_t round_frame; /* in a crowd, what is of this frame or a later one is fresh enough */
};

static inline void audit_differ(struct checker *checker, struct audit *audit,
                                enum mismatch mismatch, uint64_t guid)
{
    audit->differences++;
    if (audit->counts)
        judge_blame(checker, audit->witness, mismatch, guid, audit->witness->frame);
}

/* First each projectile that the client holds, and then those that it does not. */
void audit_held_shot(struct checker *checker, struct audit *audit, const struct sighting *replica);
void audit_other_shots(struct checker *checker, struct audit *audit);
