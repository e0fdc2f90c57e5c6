/* Bulletins, cut into pieces that are numbered through the origin's life. */
#include "control/cluster/parts.h"
#include "control/world/heap.h"

void cluster_publish(struct cluster *cluster, const struct reader *parts, uint32_t part_count)
{
    assert(cluster->config.role == ROLE_ORIGIN);
    size_t room = cluster->is_out ? 0 : message_room(cluster), left = 0;
    for (uint32_t i = 0; i < part_count; i++)
        left += reader_left(&parts[i]);
    if (!room || left > MAX_POST_BYTES) {
        cluster->bulletins.next_piece++; /* so that the edges miss it */
        return;
    }

    struct reader part = reader_of("", 0);
    for (uint8_t flags = PIECE_FIRST; flags == PIECE_FIRST || left; flags = 0) {
        uint8_t *at = message_begin(cluster, MESSAGE_PIECE);
        at = put_varint(at, cluster->bulletins.next_piece++);
        size_t size = min_u64(left, room - (size_t)(at + 1 - cluster->message));
        left -= size;
        at = put_u8(at, flags | (left ? 0 : PIECE_LAST));
        for (const uint8_t *end = at + size; at < end;) {
            while (!reader_left(&part))
                part = *parts++;
            size_t step = min_u64(reader_left(&part), (size_t)(end - at));
            at = put_bytes(at, read_span(&part, step), step);
        }
        message_send(cluster, cluster->frames_subject, at);
        cluster->counts.frame_bytes += (size_t)(at - cluster->message);
    }
    cluster->counts.frames++;
}

/* At an edge ---------------------------------------------------------------------------------- */

void bulletins_start(struct cluster *cluster, uint64_t first_piece)
{
    buffer_free(&cluster->bulletins.begun);
    cluster->bulletins = (struct bulletins){.next_piece = first_piece};
}

static void miss(struct cluster *cluster, uint64_t next_piece)
{
    bulletins_start(cluster, next_piece);
    cluster->counts.gaps++;
    TELL_OFFICES(cluster, missed);
}

void bulletins_expect(struct cluster *cluster, uint64_t next_piece)
{
    if (next_piece > cluster->bulletins.next_piece)
        miss(cluster, next_piece);
}

static void deliver(struct cluster *cluster, struct reader bulletin)
{
    struct bulletins *bulletins = &cluster->bulletins;
    cluster->counts.frames++;
    TELL_OFFICES(cluster, bulletin, bulletin, bulletins->follows);
    bulletins->follows = true;
    bulletins->is_begun = false;
    bulletins->begun.size = 0;
}

bool bulletins_hear(struct cluster *cluster, struct message *message)
{
    struct bulletins *bulletins = &cluster->bulletins;
    struct buffer *begun = &bulletins->begun;
    struct reader *fields = &message->fields;
    uint64_t number = read_varint(fields);
    uint8_t flags = read_u8(fields);
    if (fields->failed || flags > (PIECE_FIRST | PIECE_LAST))
        return false;
    if (number < bulletins->next_piece)
        return true;
    bulletins_expect(cluster, number);
    bulletins->next_piece++;
    cluster->counts.frame_bytes += message->size;

    /* Only after a loss may a bulletin have no beginning. */
    bool is_first = flags & PIECE_FIRST;
    if (!is_first && !bulletins->is_begun && !bulletins->follows)
        return true;
    size_t size = reader_left(fields);
    if (is_first == bulletins->is_begun || begun->size + size > MAX_POST_BYTES) {
        miss(cluster, bulletins->next_piece);
        return false;
    }
    if (flags == (PIECE_FIRST | PIECE_LAST)) {
        deliver(cluster, *fields);
        return true;
    }
    bulletins->is_begun = true;
    buffer_advance(begun, put_bytes(must_have(buffer_reserve(begun, size)), fields->at, size));
    if (flags & PIECE_LAST)
        deliver(cluster, reader_of(begun->data, begun->size));
    return true;
}
