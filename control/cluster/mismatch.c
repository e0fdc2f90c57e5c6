/* Whether edges take the origin's tokens. Both ends judge that, and say when it changes. */
#include "control/cluster/parts.h"

enum mismatch mismatch_of(const struct term *term, char text[MISMATCH_TEXT_BYTES])
{
    struct peer_info edge = roster_identity_of(term), origin = roster_own_identity(term->cluster);
    return intake_compare(&edge, &origin, text);
}

static bool knows_origin(const struct cluster *cluster)
{
    return cluster->config.role == ROLE_EDGE && cluster->terms[0] && cluster->roster.row_count;
}

enum mismatch mismatch_here(const struct cluster *cluster, char text[MISMATCH_TEXT_BYTES])
{
    struct peer_info edge = roster_own_identity(cluster);
    return knows_origin(cluster) ? intake_compare(&edge, &cluster->roster.rows[0], text)
                                 : MISMATCH_NONE;
}

enum mismatch cluster_mismatch(const struct cluster *cluster, char text[MISMATCH_TEXT_BYTES])
{
    if (cluster->config.role == ROLE_EDGE)
        return mismatch_here(cluster, text);
    enum mismatch worst = MISMATCH_NONE;
    FOR_EACH_TERM (term, cluster)
        if (mismatch_of(term, NULL) > worst)
            worst = mismatch_of(term, text);
    return worst;
}

static void tell(struct cluster *cluster, enum mismatch mismatch, const char *text)
{
    cluster_report(cluster, mismatch == MISMATCH_NONE ? NEWS_PLAIN : NEWS_TROUBLE, "%s", text);
}

void mismatch_tell_changes(struct cluster *cluster)
{
    char text[MISMATCH_TEXT_BYTES];
    if (knows_origin(cluster) && mismatch_here(cluster, NULL) != cluster->told_mismatch) {
        cluster->told_mismatch = mismatch_here(cluster, text);
        tell(cluster, cluster->told_mismatch, text);
    }
    FOR_EACH_TERM (term, cluster)
        if (cluster->config.role == ROLE_ORIGIN && mismatch_of(term, NULL) != term->told_mismatch) {
            term->told_mismatch = mismatch_of(term, text);
            tell(cluster, term->told_mismatch, text);
            cluster->roster.due_us = 0;
        }
}

/* The keys may have changed since the last beat. */
bool cluster_peer_takes_token(const struct cluster *cluster, const struct peer_info *peer,
                              uint64_t life_s)
{
    struct peer_info maker = roster_own_identity(cluster);
    maker.intake.first_key = intake_fingerprint(cluster->config.realm->key);
    return intake_takes_token(peer, &maker, life_s);
}
