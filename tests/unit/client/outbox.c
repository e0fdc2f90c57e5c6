/* Inputs and unreliable calls, and what the client refuses to send. */
#include "sdk/client/outbox.h"

#include "tests/unit/client/soldier.h"

TestSuite(outbox, .init = soldier_start, .fini = soldier_stop);

static const uint8_t zeros[UINT16_MAX];
static struct throng_error error;

static enum throng_status call(int rpc, const void *data, size_t size)
{
    struct throng_value value = throng_bytes(data, size);
    return throng_client_call(client, throng_client_find(client, 2), rpc, &value, 1, &error);
}

static void expect_error(enum throng_status returned, enum throng_status status, const char *part)
{
    cr_assert(returned == status && error.status == status, "%d for '%s'", returned, part);
    cr_assert_not_null(strstr(error.message, part), "%s", error.message);
}

static const struct sent *expect_inputs(uint64_t first, size_t count)
{
    const struct sent *sent = take_sent();
    cr_assert_eq(sent->input_count, count);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(sent->inputs[i].operand, first + i);
    return sent;
}

Test(outbox, each_input_rides_with_the_three_before_it)
{
    for (uint8_t number = 1; number < 20; number++) {
        cr_assert_eq(throng_client_input(client, &number, 1, NULL), THRONG_OK);
        size_t count = min_u64(number, INPUT_COPIES);
        const struct sent *sent = expect_inputs(number + 1 - count, count);
        for (size_t i = 0; i < count; i++)
            cr_assert(sent->inputs[i].size == 1 &&
                      sent->inputs[i].data[0] == sent->inputs[i].operand);
        cr_assert_eq(take_sent()->size, 0);
    }
}

Test(outbox, a_last_input_is_repeated_soon_even_if_empty)
{
    cr_assert_eq(throng_client_input(client, NULL, 0, NULL), THRONG_OK);
    for (int copy = 0; copy < INPUT_COPIES; copy++) {
        cr_assert_eq(expect_inputs(1, 1)->inputs[0].size, 0);
        now_us += INPUT_REPEAT_US - 1;
        cr_assert_eq(take_sent()->size, 0);
        now_us++;
    }
    cr_assert_eq(take_sent()->size, 0);
}

Test(outbox, an_unreliable_call_goes_once_in_the_next_packet)
{
    cr_assert_eq(call(WAVE, "hi", 2), THRONG_OK);
    const struct sent *sent = take_sent();
    cr_assert(sent->call_count == 1 && sent->fragment_count == 0);
    cr_assert(sent->calls[0].operand == 2 && sent->calls[0].rpc == WAVE &&
              sent->calls[0].size == 4);
    cr_assert_arr_eq(sent->calls[0].data, "\2\0hi", 4);
    now_us += US_PER_S;
    cr_assert_eq(take_sent()->call_count, 0);
}

Test(outbox, full_queues_refuse_and_drain_in_a_bounded_burst)
{
    size_t calls = 0, fragments = 0, datagrams = 0, copies[OUTBOX_INPUTS + 1] = {0};
    for (int i = 0; i < OUTBOX_INPUTS; i++)
        cr_assert_eq(throng_client_input(client, zeros, THRONG_MAX_INPUT_BYTES, NULL), THRONG_OK);
    expect_error(throng_client_input(client, zeros, 1, &error), THRONG_LIMIT, "64 inputs");
    while (call(WAVE, zeros, MAX_UNRELIABLE_SERVER_CALL_BYTES - 2) == THRONG_OK)
        calls++;
    expect_error(error.status, THRONG_LIMIT, "16384 bytes");
    cr_assert_eq(call(UPLOAD, zeros, sizeof zeros), THRONG_OK);

    for (const struct sent *sent; (sent = take_sent())->size;) {
        cr_assert_lt(++datagrams, 128);
        calls -= sent->call_count;
        fragments += sent->fragment_count;
        for (size_t i = 0; i < sent->input_count; i++) {
            uint64_t number = sent->inputs[i].operand;
            cr_assert(number == 1 || copies[number - 1] > copies[number]);
            copies[number]++;
        }
    }
    cr_assert(calls == 0 && fragments == STREAM_WINDOW_FRAGMENTS);
    for (int number = 1; number <= OUTBOX_INPUTS; number++)
        cr_assert_eq(copies[number], INPUT_COPIES);
}

Test(outbox, what_is_refused_sends_nothing_and_uses_no_number)
{
    expect_error(call(-1, "", 0), THRONG_NOT_FOUND, "no RPC");
    expect_error(call(LETTER, "", 0), THRONG_INVALID, "letter");
    expect_error(call(WAVE, zeros, MAX_UNRELIABLE_SERVER_CALL_BYTES - 1), THRONG_LIMIT, "224");
    expect_error(throng_client_call(client, NULL, WAVE, NULL, 0, &error), THRONG_INVALID,
                 "replica");
    expect_error(throng_client_input(client, zeros, THRONG_MAX_INPUT_BYTES + 1, &error),
                 THRONG_LIMIT, "240");
    cr_assert_eq(throng_client_call(client, throng_client_find(client, 2), UPLOAD, NULL, 0, NULL),
                 THRONG_INVALID);
    cr_assert_eq(take_sent()->size, 0);
    cr_assert_eq(throng_client_input(client, zeros, 1, NULL), THRONG_OK);
    expect_inputs(1, 1);
}

Test(outbox, nothing_goes_unless_connected)
{
    cr_assert_eq(call(UPLOAD, "", 0), THRONG_OK);
    throng_client_disconnect(client);
    expect_error(call(UPLOAD, "", 0), THRONG_IO, "not connected any more: left");
    expect_error(throng_client_input(client, "", 0, &error), THRONG_IO, "not connected");
    expect_goodbyes(THRONG_DISCONNECT_LEFT);
    create_client(false);
    expect_error(throng_client_input(client, "", 0, &error), THRONG_IO, "not connected yet");
}

static void answer(void)
{
    cr_assert_eq(call(UPLOAD, "ouch", 4), THRONG_OK);
    cr_assert_eq(throng_client_input(client, "x", 1, NULL), THRONG_OK);
}

Test(outbox, a_callback_may_call_and_its_answer_goes_with_the_ack)
{
    in_callback = answer;
    add_frame(11);
    add_hit(0, 10, &hero, 1);
    deliver();
    const struct sent *sent = expect_inputs(1, 1);
    cr_assert(sent->taken == 1 && sent->fragment_count == 1);
}

Test(outbox, a_call_that_lacks_memory_is_not_sent_and_can_be_made_again)
{
    for (int rpc = UPLOAD; rpc <= WAVE; rpc++) {
        long nth = 0;
        for (bool failed = true; failed; nth++) {
            soldier_stop();
            soldier_start();
            fail_allocation(nth);
            enum throng_status status = call(rpc, zeros, 100);
            if ((failed = stop_failing())) {
                expect_error(status, THRONG_NO_MEMORY, "out of memory");
                status = call(rpc, zeros, 100);
            }
            cr_assert_eq(status, THRONG_OK);
            const struct sent *sent = take_sent();
            cr_assert(sent->fragment_count == (rpc == UPLOAD) && sent->call_count == (rpc == WAVE));
        }
        cr_assert_gt(nth, 2);
    }
}
