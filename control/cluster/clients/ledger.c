#include "control/cluster/clients/ledger.h"

#include <stdlib.h>

enum {
    MOST_BYTES_EACH = 256 << 10,
    MOST_BYTES = 64 << 20,
    CALL_HEAD_BYTES = 8 + 4,
};

struct account {
    uint64_t connection_id;
    struct byte_queue calls; /* each a u64 serial, a u32 size and the entry */
    bool origin_pauses, is_paused;
};

static struct account *find(const struct ledger *ledger, uint64_t connection_id)
{
    uint32_t index = map_get(&ledger->by_connection, connection_id);
    return index == MAP_NONE ? NULL : &ledger->accounts[index];
}

static struct account *open_account(struct ledger *ledger, uint64_t connection_id)
{
    struct account *account = find(ledger, connection_id);
    if (account)
        return account;
    MUST_GROW(ledger->accounts, ledger->capacity, ledger->count + 1);
    must(map_put(&ledger->by_connection, connection_id, ledger->count));
    account = &ledger->accounts[ledger->count++];
    *account = (struct account){.connection_id = connection_id};
    return account;
}

static void close_account(struct ledger *ledger, struct account *account)
{
    uint64_t connection_id = account->connection_id;
    ledger->bytes -= byte_queue_size(&account->calls);
    buffer_free(&account->calls.buffer);
    *account = ledger->accounts[--ledger->count];
    must(map_put(&ledger->by_connection, account->connection_id,
                 (uint32_t)(account - ledger->accounts)));
    map_remove(&ledger->by_connection, connection_id);
}

/* After any change. It may close the account. */
static void review(struct ledger *ledger, struct account *account)
{
    size_t held = byte_queue_size(&account->calls);
    bool must_pause =
        account->origin_pauses || held >= MOST_BYTES_EACH || (held && ledger->bytes >= MOST_BYTES);
    if (must_pause != account->is_paused)
        roll_pause(ledger->roll, account->connection_id, must_pause);
    account->is_paused = must_pause;
    if (!held && !must_pause)
        close_account(ledger, account);
}

void ledger_keep(struct ledger *ledger, const struct caller *caller, const uint8_t *entry,
                 size_t size)
{
    struct account *account = open_account(ledger, caller->connection_id);
    uint8_t *at = must_have(buffer_reserve(&account->calls.buffer, CALL_HEAD_BYTES + size));
    at = put_u32(put_u64(at, caller->serial), (uint32_t)size);
    buffer_advance(&account->calls.buffer, put_bytes(at, entry, size));
    ledger->bytes += CALL_HEAD_BYTES + size;
    review(ledger, account);
}

/* Returns its serial. */
static uint64_t next_call(struct reader *calls, struct reader *entry)
{
    uint64_t serial = read_u64(calls);
    size_t size = read_u32(calls);
    *entry = reader_of(read_span(calls, size), size);
    return serial;
}

/* Mostly it is the first. It is not when another simulation has yet to run an earlier one. */
void ledger_finish(struct ledger *ledger, uint64_t connection_id, uint64_t serial)
{
    struct account *account = find(ledger, connection_id);
    if (!account)
        return;
    struct byte_queue *queue = &account->calls;
    for (struct reader calls = byte_queue_reader(queue), entry; reader_left(&calls);) {
        size_t before = byte_queue_size(queue) - reader_left(&calls);
        if (next_call(&calls, &entry) != serial)
            continue;
        size_t size = CALL_HEAD_BYTES + reader_left(&entry);
        uint8_t *front = queue->buffer.data + queue->taken;
        memmove(front + size, front, before);
        byte_queue_take(queue, size);
        ledger->bytes -= size;
        review(ledger, account);
        return;
    }
}

void ledger_pause(struct ledger *ledger, uint64_t connection_id, bool is_paused)
{
    struct account *account = open_account(ledger, connection_id);
    account->origin_pauses = is_paused;
    review(ledger, account);
}

void ledger_forget(struct ledger *ledger, uint64_t connection_id)
{
    struct account *account = find(ledger, connection_id);
    if (account)
        close_account(ledger, account);
}

void ledger_resend(struct ledger *ledger, struct term *term)
{
    for (uint32_t index = ledger->count; index--;) {
        struct account *account = &ledger->accounts[index];
        for (struct reader calls = byte_queue_reader(&account->calls), entry;
             reader_left(&calls);) {
            uint64_t serial = next_call(&calls, &entry);
            post_call(term, account->connection_id, serial, true, entry.at, reader_left(&entry));
        }
        account->origin_pauses = false;
        review(ledger, account);
    }
}

void ledger_free(struct ledger *ledger)
{
    for (uint32_t index = 0; index < ledger->count; index++)
        buffer_free(&ledger->accounts[index].calls.buffer);
    free(ledger->accounts);
    map_free(&ledger->by_connection);
}
