/* Admission, seen from a shard's mailbox. */
#include <criterion/criterion.h>

#include "control/world/spent_tokens.h"
#include "tests/unit/world/stage.h"

TestSuite(admission, .init = stage_start, .fini = stage_stop);

static void ask(struct mailbox *mailbox, uint32_t number)
{
    struct mail mail = {MAIL_ASK, .connection_id = connection_id_make(1, 0, number),
                        .client_id = number, .token.expire_unix_s = 100};
    put_u32(mail.token.mac, number);
    ring_push(&mailbox->to_control, &mail);
    world_poll(stage.world, (struct instant){stage.now_us, 50});
}

Test(admission, a_shard_that_reads_no_mail_loses_none)
{
    struct mailbox *mailbox = world_mailbox(stage.world, 0);
    uint32_t asked = 0;
    while (ring_room(&mailbox->to_control))
        ask(mailbox, asked++);
    cr_assert_eq(world_status(stage.world).connections, RING_MAILS + 1);

    for (uint32_t number = 0; number < asked; number++) {
        const struct mail *mail = ring_peek(&mailbox->to_shard);
        cr_assert(mail && mail->type == MAIL_GRANT &&
                  connection_id_slot(mail->connection_id) == number);
        ring_pop(&mailbox->to_shard);
        world_poll(stage.world, (struct instant){stage.now_us, 50});
    }
    cr_assert_eq(world_status(stage.world).connections, asked);
}

Test(spent_tokens, a_token_is_remembered_until_it_expires_and_is_refused_after)
{
    struct spent_tokens tokens = {0};
    uint8_t early[MAC_BYTES] = {1}, late[MAC_BYTES] = {2};
    cr_assert(spent_tokens_add(&tokens, early, 100, 50));
    cr_assert(spent_tokens_add(&tokens, late, 200, 50));
    spent_tokens_sweep(&tokens, 99);
    cr_assert_not(spent_tokens_add(&tokens, early, 100, 99));

    spent_tokens_sweep(&tokens, 100);
    cr_assert_eq(tokens.count, 1);
    cr_assert_not(spent_tokens_add(&tokens, early, 100, 100));
    cr_assert_not(spent_tokens_add(&tokens, late, 200, 100));
    spent_tokens_destroy(&tokens);
}
