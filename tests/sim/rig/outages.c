/* What befalls the rig's feed, its simulation and its appliance. */
#include "protocol/feed.h"
#include "tests/sim/rig/rig.h"

static size_t whole_messages_in(const uint8_t *data, size_t size)
{
    struct reader stream = reader_of(data, size), fields;
    for (enum feed_type type; feed_cut(&stream, size, &type, &fields) == FEED_CUT_WHOLE;)
        continue;
    return size - reader_left(&stream);
}

static void carry_last_bytes(struct rig *rig, size_t up_bytes, size_t down_bytes)
{
    size_t size;
    const uint8_t *data = throng_server_output(rig->server, &size);
    size = min_u64(size, up_bytes);
    session_receive(rig->session, data, size, rig->now.us);
    throng_server_sent(rig->server, size);

    data = session_output(rig->session, &size);
    size = min_u64(size, down_bytes);
    if (rig->taps.fed)
        rig->taps.fed(rig, data, whole_messages_in(data, size));
    cr_assert_eq(throng_server_receive(rig->server, data, size), THRONG_OK, "%s",
                 throng_server_error(rig->server));
}

static void hang_up(struct rig *rig)
{
    session_hang_up(rig->session);
    session_destroy(rig->session);
    rig->session = session_create(rig->world, NULL, NULL);
    rig->feed_is_down = true;
}

void rig_cut_feed(struct rig *rig, size_t up_bytes, size_t down_bytes)
{
    carry_last_bytes(rig, up_bytes, down_bytes);
    hang_up(rig);
    cr_assert_eq(throng_server_cut(rig->server), THRONG_OK);
}

void rig_mend_feed(struct rig *rig)
{
    rig->feed_is_down = false;
    rig_carry_feed(rig);
}

void rig_replace_simulation(struct rig *rig, size_t up_bytes, enum throng_start start)
{
    carry_last_bytes(rig, up_bytes, 0);
    hang_up(rig);
    throng_server_destroy(rig->server);
    rig_start_simulation(rig, start);
}

void rig_restart_appliance(struct rig *rig)
{
    rig_stop_appliance(rig);
    rig->transit_count = 0;
    rig_start_appliance(rig);
    rig->feed_is_down = true;
    cr_assert_eq(throng_server_cut(rig->server), THRONG_OK);
}
