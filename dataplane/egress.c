#include "dataplane/egress.h"

#include <math.h>

/* Long enough for a shard that sleeps or shares its CPU, and short enough for any TX ring. */
static const double burst_s = 0.004;

/*
 * Above an even share, so that where all want about the same the cap binds nobody. A later tick
 * that is whole takes fewer bytes, and far less work, than two that must each choose what to leave
 * out.
 */
static const double lowest_cap_shares = 1.25;

void egress_begin_pass(struct egress *egress, const struct model *model, uint64_t link_bits_per_s,
                       double share, uint64_t now_us)
{
    double bits_per_s = model->egress_bits_per_s != 0
                            ? model->egress_bits_per_s
                            : model->egress_share * (double)link_bits_per_s;
    egress->bytes_per_s = bits_per_s / 8 * share;
    egress->pass_began_us = now_us;
    egress->has_waited = false;
}

uint64_t egress_refill(struct egress *egress, uint64_t sent_bytes, uint64_t now_us)
{
    double elapsed_s = (double)(now_us - egress->filled_us) / US_PER_S;
    egress->filled_us = now_us;
    if (egress->bytes_per_s == 0) {
        egress->allowed_bytes = (double)sent_bytes;
        return UINT64_MAX;
    }
    egress->allowed_bytes = fmin(egress->allowed_bytes + egress->bytes_per_s * elapsed_s,
                                 (double)sent_bytes + 1 + egress->bytes_per_s * burst_s);
    return (uint64_t)egress->allowed_bytes;
}

void egress_finish_pass(struct egress *egress, uint32_t connections, uint64_t tick_us,
                        uint64_t now_us)
{
    double cap = (double)egress->cap_bytes_per_s;
    if (egress->has_waited && now_us - egress->pass_began_us > tick_us)
        cap = fmax(fmin(cap, egress->bytes_per_s) * 0.75,
                   lowest_cap_shares * egress->bytes_per_s / connections);
    else
        cap *= 1.05;
    egress->cap_bytes_per_s =
        (uint64_t)fmin(fmax(cap, LOWEST_RATE_BYTES_PER_S), HIGHEST_RATE_BYTES_PER_S);
}
