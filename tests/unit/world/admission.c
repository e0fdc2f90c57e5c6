/* Admission, seen from a shard's mailbox. */

#include "control/world/clients/spent_tokens.h"
#include "tests/criterion.h"
#include "tests/unit/world/stage.h"

TestSuite(admission, .init = stage_start, .fini = stage_stop);

static void ask(struct mailbox *mailbox, uint32_t number)
{
    struct mail mail = {MAIL_ASK, .connection_id = connection_id_make(1, 0, number),
                        .token.client_id = number, .token.expire_unix_s = 100};
    put_u32(mail.token.mac, number);
    ring_push(&mailbox->to_control, &mail);
    world_poll(stage.world, (struct instant){stage.now_us, 50});
}

Test(admission, a_shard_that_reads_no_mail_loses_none)
{
    struct mailbox *mailbox = world_mailbox(stage.world, 0);
    uint32_t asked = 0;
    while (ring_has_room(&mailbox->to_control, 0))
        ask(mailbox, asked++);
    cr_assert(world_is_backed_up(stage.world));

    for (uint32_t number = 0; number < asked; number++) {
        const struct mail *mail = ring_peek(&mailbox->to_shard);
        enum mail_type answer = number < capacity_defaults().connections ? MAIL_GRANT : MAIL_DENY;
        cr_assert(mail && mail->type == answer &&
                  connection_id_slot(mail->connection_id) == number);
        ring_pop(&mailbox->to_shard);
        world_poll(stage.world, (struct instant){stage.now_us, 50});
    }
    struct world_status status = world_status(stage.world);
    cr_assert_eq(status.joins + status.joins_denied, asked);
}

static void count_input(void *heard, uint64_t client_id, uint64_t number, uint64_t lost,
                        const uint8_t *data, size_t size)
{
    *(uint32_t *)heard += size == 32 && !lost && load_uint(data, 8) == client_id * number;
}

Test(admission, four_inputs_from_every_client_can_wait_for_control)
{
    struct mailbox *mailbox = world_mailbox(stage.world, 0);
    uint32_t clients = capacity_defaults().connections, heard = 0;
    struct source *source =
        world_attach(stage.world, &(struct source_events){.context = &heard, .input = count_input});
    for (uint32_t client = 0; client < clients; client++) {
        ask(mailbox, client);
        while (ring_peek(&mailbox->to_shard))
            ring_pop(&mailbox->to_shard);
    }
    for (uint64_t number = 1; number <= 4; number++) {
        for (uint32_t client = 0; client < clients; client++) {
            struct mail mail = {MAIL_INPUT, .size = 32,
                                .connection_id = connection_id_make(1, 0, client),
                                .upstream.number = number};
            put_u64(mail.upstream.bytes, client * number);
            ring_push(&mailbox->to_control, &mail);
        }
    }
    cr_assert(ring_has_room(&mailbox->to_control, RING_BASE_BYTES));
    world_poll(stage.world, (struct instant){stage.now_us, 50});
    cr_assert_eq(heard, 4 * clients);
    world_detach(stage.world, source);
}

Test(spent_tokens, a_token_is_remembered_until_it_expires_and_is_refused_after)
{
    struct spent_tokens tokens = {0};
    struct spent_token early = {1, 100}, late = {2, 200};
    cr_assert(spent_tokens_add(&tokens, early, 50));
    cr_assert(spent_tokens_add(&tokens, late, 50));
    spent_tokens_sweep(&tokens, 99);
    cr_assert_not(spent_tokens_add(&tokens, early, 99));

    spent_tokens_sweep(&tokens, 100);
    cr_assert_eq(tokens.count, 1);
    cr_assert_not(spent_tokens_add(&tokens, early, 100));
    cr_assert_not(spent_tokens_add(&tokens, late, 100));
    spent_tokens_destroy(&tokens);
}
