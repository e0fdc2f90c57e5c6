#include "dataplane/mailbox.h"
#include "tests/criterion.h"

#include <pthread.h>
#include <sched.h>

enum {
    MAILS = 200000
};

static struct mail mail_numbered(uint64_t number)
{
    struct mail mail = {MAIL_INPUT, .size = (uint8_t)(number * 7 % (FRAGMENT_BYTES + 1)),
                        .connection_id = number, .upstream.number = ~number};
    memset(mail.upstream.bytes, (uint8_t)number, mail.size);
    if (number % 11 == 0)
        mail.type = number % 2 ? MAIL_ASK : MAIL_LEFT;
    return mail;
}

static void *write_all(void *ring)
{
    for (uint64_t i = 0; i < MAILS; i++) {
        while (!ring_has_room(ring, 0))
            sched_yield();
        struct mail mail = mail_numbered(i);
        ring_push(ring, &mail);
    }
    return NULL;
}

Test(mailbox, a_ring_carries_every_mail_whole_and_in_order_between_threads_and_across_its_wrap)
{
    static struct mail room[1000];
    static struct ring ring = {(uint8_t *)room, .capacity = sizeof room - sizeof *room};
    pthread_t writer;
    cr_assert_eq(pthread_create(&writer, NULL, write_all, &ring), 0);

    uint64_t right = 0;
    for (uint64_t i = 0; i < MAILS; i++) {
        while (!ring_peek(&ring))
            sched_yield();
        struct mail sent = mail_numbered(i);
        const uint8_t *got = (const uint8_t *)ring_peek(&ring);
        right += memcmp(got, (const uint8_t *)&sent, mail_bytes(&sent)) == 0;
        ring_pop(&ring);
    }
    pthread_join(writer, NULL);
    cr_assert_eq(right, MAILS);
    cr_assert_null(ring_peek(&ring));
}
