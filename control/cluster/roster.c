/* The table of appliances, which the origin keeps and tells to the edges. */
#include "control/cluster/parts.h"

enum {
    MAX_ROW_BYTES =
        1 + MAX_NAME_BYTES + 1 + sizeof(struct address) + 4 + 3 * 8 + 5 * MAX_VARINT_BYTES
};

struct peer_info roster_own_identity(const struct cluster *cluster)
{
    struct peer_info row = {.role = cluster->config.role,
                            .public_address = cluster->config.public_address,
                            .intake = cluster->intake};
    row.intake.clock_lead_s = cluster->roster.clock_lead_s;
    memcpy(row.name, cluster->name, sizeof row.name);
    return row;
}

struct peer_info roster_identity_of(const struct term *term)
{
    struct peer_info row = {
        .role = ROLE_EDGE, .public_address = term->public_address, .intake = term->intake};
    memcpy(row.name, term->name, sizeof row.name);
    return row;
}

static enum peer_state state_of(const struct progress *progress, enum cluster_role role,
                                enum mismatch mismatch)
{
    if (progress->is_draining)
        return PEER_DRAINING;
    if (role == ROLE_EDGE && !progress->is_serving)
        return PEER_CATCHING_UP;
    return mismatch_shuts_out(mismatch) ? PEER_MISMATCHED : PEER_SERVING;
}

struct cluster_status cluster_status(const struct cluster *cluster)
{
    struct cluster_status status = cluster->counts;
    enum cluster_role role = cluster->config.role;
    const struct term *term = cluster->terms[0];
    if (cluster->is_out)
        status.state = PEER_OUT;
    else if (role == ROLE_EDGE && (!term || term_is_silent(term)))
        status.state = PEER_SEEKING;
    else
        status.state = state_of(&cluster->progress, role, mismatch_here(cluster, NULL));
    return status;
}

/* At the origin ------------------------------------------------------------------------------- */

/* In time, it is the age of the first frame that the edge lacks, as far back as that is known. */
struct lag roster_lag(const struct cluster *cluster, uint64_t frame)
{
    const struct roster *roster = &cluster->roster;
    if (!frame || frame >= cluster->progress.frame)
        return (struct lag){0};
    struct lag lag = {.frames = cluster->progress.frame - frame};
    for (uint64_t back = 1; back <= min_u64(roster->published_count, LAG_FRAMES); back++) {
        size_t at = (roster->published_count - back) % LAG_FRAMES;
        if (roster->published[at].frame <= frame)
            break;
        lag.us = cluster->now.us - roster->published[at].us;
    }
    return lag;
}

static struct peer_info own_row(const struct cluster *cluster)
{
    struct peer_info row = roster_own_identity(cluster);
    row.state = cluster_status(cluster).state;
    row.clients = cluster->progress.clients;
    row.frame = cluster->progress.frame;
    return row;
}

static struct peer_info row_of(const struct term *term)
{
    const struct cluster *cluster = term->cluster;
    bool is_silent = term_is_silent(term);
    struct lag lag = is_silent ? roster_lag(cluster, term->progress.frame) : term->lag;
    struct peer_info row = roster_identity_of(term);
    row.state =
        is_silent ? PEER_SILENT : state_of(&term->progress, ROLE_EDGE, mismatch_of(term, NULL));
    row.clients = term->progress.clients;
    row.frame = term->progress.frame;
    row.lag_frames = lag.frames;
    row.lag_us = lag.us;
    row.silent_us = cluster->now.us - term->heard_us;
    return row;
}

static uint8_t *put_row(uint8_t *at, const struct peer_info *row)
{
    at = put_public_address(put_u8(put_words(at, row->name), row->state), &row->public_address);
    at = put_varint(put_intake(at, &row->intake), row->intake.clock_lead_s);
    at = put_varint(put_u32(at, row->clients), row->frame);
    return put_varint(put_varint(put_varint(at, row->lag_frames), row->lag_us), row->silent_us);
}

static void tell_edges(struct cluster *cluster, size_t room)
{
    struct peer_info *rows = cluster->roster.rows;
    uint16_t count = 0;
    rows[count++] = own_row(cluster);
    FOR_EACH_TERM (term, cluster)
        rows[count++] = row_of(term);
    for (uint16_t next = 0; count > 1 && next < count;) {
        uint8_t *at = put_u16(put_u16(message_begin(cluster, MESSAGE_ROSTER), count), next);
        while (next < count && at + MAX_ROW_BYTES <= cluster->message + room)
            at = put_row(at, &rows[next++]);
        message_send(cluster, cluster->frames_subject, at);
    }
}

void roster_poll(struct cluster *cluster)
{
    struct roster *roster = &cluster->roster;
    uint64_t frame = cluster->progress.frame;
    if (frame != roster->published[(roster->published_count - 1) % LAG_FRAMES].frame) {
        size_t at = roster->published_count++ % LAG_FRAMES;
        roster->published[at].frame = frame;
        roster->published[at].us = cluster->now.us;
    }
    size_t room = cluster->now.us >= roster->due_us ? message_room(cluster) : 0;
    if (room) {
        roster->due_us = cluster->now.us + ROSTER_US;
        tell_edges(cluster, room);
    }
}

/* At an edge ---------------------------------------------------------------------------------- */

static bool read_row(struct reader *fields, struct peer_info *row)
{
    read_appliance_name(fields, row->name);
    row->state = read_u8(fields);
    row->public_address = read_public_address(fields);
    row->intake = read_intake(fields);
    row->intake.clock_lead_s = read_varint(fields);
    row->clients = read_u32(fields);
    row->frame = read_varint(fields);
    row->lag_frames = read_varint(fields);
    row->lag_us = read_varint(fields);
    row->silent_us = read_varint(fields);
    return !fields->failed && row->state < PEER_STATES;
}

/* The rows of a message that is lost stay as they were until the next time. */
bool roster_hear(struct cluster *cluster, struct message *message)
{
    struct roster *roster = &cluster->roster;
    struct reader *fields = &message->fields;
    uint32_t count = read_u16(fields), next = read_u16(fields);
    if (fields->failed || count > COUNT_OF(roster->rows))
        return false;
    roster->row_count = (uint32_t)min_u64(roster->row_count, count);
    for (; reader_left(fields) && next <= roster->row_count; next++) {
        struct peer_info row = {.role = next ? ROLE_EDGE : ROLE_ORIGIN};
        if (next >= count || !read_row(fields, &row))
            return false;
        roster->rows[next] = row;
        if (next && strcmp(row.name, cluster->name) == 0)
            roster->clock_lead_s = row.intake.clock_lead_s;
        roster->row_count += next == roster->row_count;
    }
    return true;
}

bool cluster_peer_at(const struct cluster *cluster, uint32_t index, struct peer_info *info)
{
    if (cluster->config.role == ROLE_EDGE) {
        const struct term *term = cluster->terms[0];
        if (!term || index >= cluster->roster.row_count)
            return false;
        *info = cluster->roster.rows[index];
        if (index == 0) {
            info->silent_us = cluster->now.us - term->heard_us;
            info->state = term_is_silent(term) ? PEER_SILENT : info->state;
        }
        return true;
    }
    if (index == 0) {
        *info = own_row(cluster);
        return true;
    }
    FOR_EACH_TERM (term, cluster)
        if (--index == 0) {
            *info = row_of(term);
            return true;
        }
    return false;
}
