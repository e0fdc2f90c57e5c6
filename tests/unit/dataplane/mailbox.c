#include "dataplane/mailbox.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <sched.h>

enum {
    MAILS = 200000
};

static void *write_all(void *ring)
{
    for (uint64_t i = 0; i < MAILS; i++) {
        while (!ring_room(ring))
            sched_yield();
        ring_push(ring, &(struct mail){.connection_id = i, .token.expire_unix_s = ~i});
    }
    return NULL;
}

Test(mailbox, a_ring_carries_every_mail_whole_and_in_order_between_threads_and_across_its_wrap)
{
    static struct ring ring = {.written = UINT32_MAX - 5000, .taken = UINT32_MAX - 5000};
    pthread_t writer;
    cr_assert_eq(pthread_create(&writer, NULL, write_all, &ring), 0);

    uint64_t right = 0;
    for (uint64_t i = 0; i < MAILS; i++) {
        while (!ring_peek(&ring))
            sched_yield();
        const struct mail *mail = ring_peek(&ring);
        right += mail->connection_id == i && mail->token.expire_unix_s == ~i;
        ring_pop(&ring);
    }
    pthread_join(writer, NULL);
    cr_assert_eq(right, MAILS);
    cr_assert_null(ring_peek(&ring));
}
