/* Random traffic, against a game that knows nothing but what the callbacks tell it. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/client/crate.h"

enum {
    FIRST = 4, /* the NetGUIDs */
    END = 16,
    CELLS = 4,
    KEYS = 6,
};

/* What the appliance has sent. */
static struct {
    bool open, owned;
    struct {
        uint8_t key, guest; /* 0 for an empty cell */
    } cells[CELLS];
    unsigned calls;
} sent[END];

/* What the game has been told. */
static struct {
    bool alive, found[END];
    uint8_t guests[KEYS];
    unsigned calls;
} told[END];

static struct random dice;
static bool barrels_loaded;

static uint8_t roll(unsigned sides)
{
    return (uint8_t)(random_u64(&dice) % sides);
}

/* Every second one is a subobject of the one before it, and every third is a barrel. */
static struct crate crate_of(unsigned guid)
{
    return (struct crate){.guid = guid,
                          .cls = guid % 3 ? CRATE_GUID : BARREL_GUID,
                          .flags = sent[guid].owned ? SECTIONS_OF_OWNER : 0,
                          .outer = guid % 2 ? guid - 1 : 0};
}

static bool may_see(unsigned guid)
{
    return sent[guid].open && (guid % 3 || barrels_loaded);
}

static bool should_see(unsigned guid)
{
    return may_see(guid) && (guid % 2 == 0 || may_see(guid - 1));
}

static void send_item(uint8_t guid)
{
    uint8_t cell = roll(CELLS), key = roll(KEYS), guest = roll(4) ? FIRST + roll(END - FIRST) : 0;
    for (size_t i = 0; guest && i < CELLS; i++)
        if (sent[guid].cells[i].key == key)
            sent[guid].cells[i].guest = 0;
    sent[guid].cells[cell].key = key;
    sent[guid].cells[cell].guest = guest;
    if (guest)
        add_guest(guid, cell, key, guest);
    else
        add_item(guid, GUESTS, cell, NULL, 0);
}

static void send_something(uint8_t guid)
{
    uint8_t what = roll(12);
    if (what <= 1) {
        sent[guid].open = true;
        sent[guid].owned = roll(4);
        struct crate crate = crate_of(guid);
        if (what)
            add_crate_hit(&crate, sent[guid].calls++ % 100);
        else
            add_crate_of(&crate);
    } else if (what == 2) {
        sent[guid].open = sent[guid].owned = false;
        add_leave(guid);
    }
    if (!sent[guid].owned)
        memset(sent[guid].cells, 0, sizeof sent[guid].cells);
    for (unsigned count = sent[guid].owned ? roll(4) : 0; count; count--)
        send_item(guid);
}

static unsigned number_after(const char *event, const char *mark)
{
    const char *at = strstr(event, mark);
    return at ? (unsigned)strtoul(at + strlen(mark), NULL, 10) : 0;
}

static bool begins(const char *event, const char *word)
{
    return strncmp(event, word, strlen(word)) == 0;
}

static void hear(const char *event)
{
    if (begins(event, "need"))
        return;
    unsigned guid = number_after(event, " "), last = number_after(strrchr(event, ' '), " ");
    const char *removed = strchr(event, '-'), *added = strchr(event, '+');
    cr_assert_neq(told[guid].alive, begins(event, "spawn"), "%s", event);
    if (begins(event, "spawn") || begins(event, "despawn")) {
        told[guid] = (typeof(told[0])){.alive = !told[guid].alive, .calls = told[guid].calls};
    } else if (begins(event, "hit")) {
        cr_assert_eq(last, told[guid].calls++ % 100);
    } else if (begins(event, "find") || begins(event, "lose")) {
        cr_assert_neq(told[guid].found[last], begins(event, "find"), "%s", event);
        told[guid].found[last] = begins(event, "find");
    } else {
        uint8_t *guest = &told[guid].guests[number_after(event, removed ? "-" : "+")];
        cr_assert_eq(*guest, removed ? number_after(removed, "=") : 0, "%s", event);
        *guest = added ? (uint8_t)number_after(added, "=") : 0;
    }
}

static void expect_agreement(unsigned guid)
{
    cr_assert_eq(told[guid].alive, should_see(guid));
    cr_assert_eq(throng_client_find(client, guid) != NULL, should_see(guid));
    if (!told[guid].alive)
        return;
    cr_assert_eq(told[guid].calls, sent[guid].calls);
    uint8_t guests[KEYS] = {0};
    bool named[END] = {0};
    for (size_t i = 0; i < CELLS; i++) {
        guests[sent[guid].cells[i].key] |= sent[guid].cells[i].guest;
        named[sent[guid].cells[i].guest] = true;
    }
    cr_assert_arr_eq(told[guid].guests, guests, sizeof guests);
    for (unsigned guest = FIRST; guest < END; guest++) {
        told[guid].found[guest] &= named[guest];
        cr_assert_eq(told[guid].found[guest], named[guest] && should_see(guest));
    }
}

static void keep_some(void)
{
    if (subject && !roll(8))
        throng_replica_keep(subject);
    subject = NULL;
}

Test(replay, the_callbacks_alone_give_lives_items_references_and_calls, .fini = crate_stop)
{
    slow_path = "/Barrel";
    for (uint64_t seed = 0; seed < 10; seed++) {
        in_callback = NULL;
        pending.size = 0;
        crate_start();
        in_callback = keep_some;
        subject = NULL;
        dice = random_from_number(seed);
        barrels_loaded = false;
        memset(sent, 0, sizeof sent);
        memset(told, 0, sizeof told);
        for (int round = 0; round < 120; round++) {
            if (round == 60) {
                throng_client_class_loaded(client, slow_class);
                barrels_loaded = true;
            }
            for (unsigned i = 0, shift = roll(END); i < END - FIRST; i++)
                send_something((uint8_t)(FIRST + (i * 5 + shift) % (END - FIRST)));
            next_packet();
            for (const char *at = events(); *at; at = strchr(at, ';') + 2) {
                char event[64] = {0};
                memcpy(event, at, min_u64(strcspn(at, ";"), sizeof event - 1));
                hear(event);
            }
            for (unsigned guid = FIRST; guid < END; guid++)
                expect_agreement(guid);
        }
    }
}
