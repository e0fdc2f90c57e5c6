#include "control/daemon/event_ring.h"
#include "tests/criterion.h"

static struct event_ring ring;

static void add_joins(uint64_t first_id, uint64_t count)
{
    for (uint64_t id = first_id; id < first_id + count; id++)
        event_ring_add(&ring, &(struct event_entry){.client_id = id, .level = LOG_LEVEL_INFO});
}

static void add_link(const char *text)
{
    event_ring_add(&ring, &(struct event_entry){
                              .text = text, .kind = EVENT_KIND_LINK, .level = LOG_LEVEL_WARNING});
}

static struct event_reader reader_of_all(void)
{
    return (struct event_reader){&ring, low_bits(EVENT_KIND_COUNT), LOG_LEVEL_INFO,
                                 .client_id = THRONG_NO_CLIENT};
}

static void expect_read(struct event_reader reader, uint32_t last, const char *expected)
{
    char all[256] = "", *at = all, room[EVENT_TEXT_BYTES];
    event_reader_begin(&reader, last);
    while (!event_reader_rewind(&reader, 2))
        continue;
    cr_expect_eq(event_reader_catch_up(&reader), 0);
    for (const struct event_entry *entry; (entry = event_reader_next(&reader));)
        if (event_reader_wants(&reader, entry))
            at = stpcpy(stpcpy(at, event_message(entry, room)), ";");
    cr_expect_str_eq(all, expected);
}

Test(event_ring, the_last_that_are_wanted_come_in_order)
{
    add_joins(1, 1);
    add_link("down");
    add_joins(2, 1);
    add_link("up");
    add_joins(1, 1);

    struct event_reader reader = reader_of_all();
    expect_read(reader, 0, "");
    expect_read(reader, 4, "down;client 2 joined;up;client 1 joined;");
    reader.client_id = 1;
    expect_read(reader, 9, "client 1 joined;client 1 joined;");
    reader = reader_of_all();
    reader.level = LOG_LEVEL_WARNING;
    expect_read(reader, 1, "up;");
}

Test(event_ring, a_slow_reader_is_told_how_many_it_has_missed)
{
    struct event_reader reader = reader_of_all();
    add_joins(0, 3);
    event_reader_begin(&reader, 0);
    uint64_t place = event_reader_tell(&reader);
    add_joins(3, CLIENT_EVENTS_KEPT + 5);

    reader = reader_of_all();
    cr_assert(event_reader_seek(&reader, place));
    cr_expect_eq(event_reader_catch_up(&reader), 5);
    cr_expect_eq(event_reader_next(&reader)->client_id, 8);
    cr_expect_eq(event_reader_catch_up(&reader), 0);
}

Test(event_ring, a_flood_of_joins_costs_a_reader_of_links_nothing)
{
    struct event_reader reader = reader_of_all();
    reader.kinds = 1 << EVENT_KIND_LINK;
    add_link("down");
    add_joins(0, 2 * (uint64_t)CLIENT_EVENTS_KEPT);
    cr_expect_eq(event_reader_catch_up(&reader), 0);
    cr_expect_str_eq(event_reader_next(&reader)->text, "down");
    cr_expect_null(event_reader_next(&reader));
}

Test(event_ring, a_place_outlasts_the_wrap_of_its_bits_and_cannot_be_made_up)
{
    struct event_reader reader = reader_of_all();
    cr_expect_not(event_reader_seek(&reader, 7));
    cr_expect_not(event_reader_seek(&reader, event_reader_tell(&reader) + 1));

    ring.written[EVENT_LANE_CLIENTS] = bit_at(32) - 1;
    event_reader_begin(&reader, 0);
    uint64_t place = event_reader_tell(&reader);
    add_joins(40, 3);
    cr_assert(event_reader_seek(&reader, place));
    cr_expect_eq(event_reader_catch_up(&reader), 0);
    cr_expect_eq(event_reader_next(&reader)->client_id, 40);
}
