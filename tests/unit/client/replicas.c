#include <stdio.h>

#include "tests/unit/client/fixture.h"

static struct actor own, other;

static void start(void)
{
    fixture_connect();
    own = actor_make(2, SECTIONS_OF_OWNER);
    other = actor_make(3, SECTIONS_OF_BYSTANDER);
    actor_set(&own, POSITION, throng_vec3(1.5, -2, 3));
    actor_set(&own, AMMO, throng_uint(30));
    actor_set(&other, NAME, throng_string("Zoë"));
    add_frame(10);
    add_open(0, &own);
    add_open(70, &other);
    deliver();
    expect_events("spawn 2; spawn 3; ");
    add_frame(11);
}

TestSuite(replicas, .init = start, .fini = fixture_stop);

static void expect_both(void)
{
    expect_replica_of(&own);
    expect_replica_of(&other);
}

Test(replicas, can_be_found_walked_and_read)
{
    expect_both();
    struct throng_replica *first = throng_client_next(client, NULL);
    cr_assert_eq(first, throng_client_find(client, 2));
    cr_assert_eq(throng_client_next(client, first), throng_client_find(client, 3));
    cr_assert_null(throng_client_next(client, throng_client_find(client, 3)));
    cr_assert_null(throng_client_find(client, 4));
    cr_assert_eq(throng_client_replica_count(client), 2);
    cr_assert_eq(throng_replica_frame(first), 10);
    cr_assert_str_eq(throng_class_describe(throng_replica_class(first))->path, "/Game/Player");
    cr_assert_eq(throng_replica_get(first, POSITION).as.vector[0], 1.5);
    cr_assert_eq(throng_replica_get(first, -1).kind, THRONG_KIND_NONE);
    cr_assert_eq(throng_replica_get(first, NAME + 1).kind, THRONG_KIND_NONE);
}

Test(replicas, every_callback_sees_the_whole_packet_applied)
{
    struct actor before = other;
    actor_set(&own, HEALTH, throng_uint(40));
    actor_set(&own, AMMO, throng_uint(29));
    actor_set(&other, POSITION, throng_vec3(0, 0, -0.01));
    add_tag(MESSAGE_FULL, 0);
    add_full_records(&own);
    add_tag(MESSAGE_DELTA, 70);
    add_delta_records(&before, &other);
    in_callback = expect_both;
    deliver();
    expect_events("update 2 ammo health; update 3 position; ");
}

Test(replicas, records_that_change_nothing_move_the_frame_without_a_callback)
{
    struct actor before = other;
    actor_set(&other, NAME, throng_string("Zoë"));
    add_open(0, &own);
    add_tag(MESSAGE_DELTA, 70);
    add_delta_records(&before, &other);
    deliver();
    expect_events("");
    cr_assert_eq(throng_replica_frame(throng_client_find(client, 3)), 11);
}

Test(replicas, a_section_gained_or_lost_is_an_update_even_at_its_default)
{
    own.sections = SECTIONS_OF_BYSTANDER;
    other.sections = SECTIONS_OF_OWNER;
    add_open(0, &own);
    add_open(70, &other);
    deliver();
    expect_events("update 2 ammo; update 3 ammo; ");
    expect_both();
}

/* `names` are the message's fields, which name a third actor in `slot` and then the other. */
static void expect_listed(uint32_t slot, enum message_type type, uint64_t operand,
                          const uint8_t *names, size_t size)
{
    struct actor third = actor_make(4, SECTIONS_OF_OWNER);
    add_open(slot, &third);
    deliver();
    struct actor third_before = third, other_before = other;
    actor_set(&third, AMMO, throng_uint(500));
    actor_set(&other, HEALTH, throng_uint(1));
    add_frame(11);
    add_tag(type, operand);
    add_bytes(names, size);
    add_delta_records(&third_before, &third);
    add_delta_records(&other_before, &other);
    deliver();
    expect_events("spawn 4; update 4 ammo; update 3 health; ");
    expect_replica_of(&third);
    expect_both();
}

Test(replicas, a_list_names_slots_of_its_block_in_any_order)
{
    expect_listed(127, MESSAGE_DELTA_LIST, 1, (uint8_t[]){2, 63, 6}, 3);
}

Test(replicas, a_list_of_slots_names_them_across_blocks)
{
    expect_listed(MAX_CHANNELS - 1, MESSAGE_DELTA_SLOTS, 2, (uint8_t[]){0xff, 0x7f, 70, 0}, 4);
}

Test(replicas, a_close_may_repeat_or_name_an_empty_slot_and_frees_both_names)
{
    for (int copy = 0; copy < 2; copy++) {
        add_close(0, THRONG_DESPAWN_IRRELEVANT);
        add_close(70, THRONG_DESPAWN_DESTROYED);
        add_close(MAX_CHANNELS - 1, THRONG_DESPAWN_DESTROYED);
        deliver();
    }
    expect_events("despawn 2 irrelevant; despawn 3 destroyed; ");
    cr_assert_eq(throng_client_replica_count(client), 0);
    add_frame(12);
    add_open(70, &own);
    deliver();
    expect_events("spawn 2; ");
}

Test(replicas, a_layout_arrives_in_parts_that_repeat_and_come_in_any_order)
{
    char names[MAX_PROPERTIES][8];
    struct throng_property_spec properties[MAX_PROPERTIES];
    for (unsigned i = 0; i < MAX_PROPERTIES; i++) {
        snprintf(names[i], sizeof names[i], "p%03u", i);
        properties[i] = (struct throng_property_spec){.name = names[i], .type = THRONG_TYPE_BOOL};
    }
    struct throng_class_spec spec = {
        .path = "/Wide", .properties = properties, .property_count = MAX_PROPERTIES};
    struct throng_class *wide = class_create(&spec, NULL);
    cr_assert_eq(class_part_count(wide->layout.size), 3);
    const size_t parts[] = {1, 1, 0, 1, 2, 2};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        add_class_part(9, wide, parts[i]);
        if (parts[i] == 2) {
            add_tag(MESSAGE_OPEN, 1);
            add_bytes((uint8_t[3 + MAX_PROPERTIES]){4, 9, 1, [2 + MAX_PROPERTIES] = i == 5},
                      3 + MAX_PROPERTIES);
        }
        deliver();
        add_frame(11);
    }
    expect_events("spawn 4; update 4 p255; ");
    class_destroy(wide);
}

Test(replicas, every_slot_can_be_used)
{
    for (uint64_t slot = 1; slot < MAX_CHANNELS; slot++) {
        struct actor actor = actor_make(1000 + slot, 0);
        if (slot != 70)
            add_open(slot, &actor);
        if (slot % 100 == 0) {
            deliver();
            add_frame(11);
        }
    }
    deliver();
    size_t walked = 0;
    for (struct throng_replica *at = NULL; (at = throng_client_next(client, at));)
        walked++;
    cr_assert_eq(walked, MAX_CHANNELS);
    cr_assert_eq(throng_client_replica_count(client), MAX_CHANNELS);
}

Test(replicas, deltas_from_the_acked_state_converge_under_loss)
{
    struct actor now[BLOCK_SLOTS / 2], acked[COUNT_OF(now)];
    for (size_t i = 0; i < COUNT_OF(now); i++) {
        now[i] = acked[i] = actor_make(100 + i, i % 2 ? SECTIONS_OF_OWNER : SECTIONS_OF_BYSTANDER);
        add_open(2 * BLOCK_SLOTS + i, &now[i]);
    }
    deliver();
    for (uint64_t frame = 12; frame < 200; frame++) {
        uint64_t places = random_u64(&peer.random) & low_bits(COUNT_OF(now));
        uint64_t fate = random_u64(&peer.random) % 3; /* lost, its ack lost, or neither */
        add_frame(frame);
        add_tag(MESSAGE_DELTA_MAP, 2);
        add_bytes(&places, sizeof places);
        FOR_EACH_BIT (i, places) {
            uint64_t dice = random_u64(&peer.random);
            double x = (double)(dice >> 40 >> dice % 24) / 100;
            actor_set(&now[i], POSITION, throng_vec3(x, -x, (double)frame));
            actor_set(&now[i], AMMO, throng_uint(dice % 1000));
            add_delta_records(&acked[i], &now[i]);
            acked[i] = fate == 2 ? now[i] : acked[i];
        }
        struct datagram datagram = seal();
        if (fate == 0)
            continue;
        give(datagram);
        FOR_EACH_BIT (i, places)
            expect_replica_of(&now[i]);
    }
}
