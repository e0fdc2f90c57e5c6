#include "bench/suite/contest.h"

#include "bench/host.h"

static const struct entrant {
    const char *name, *leaves_out;
    enum program program;
    const char *key;
} entrants[CONTESTANT_COUNT] = {
    {"the floor", "relevancy, acks, loss and the port", PROGRAM_COST, "floor_ns_per_client_tick"},
    {"Throng's shard", "a NIC's driver, and the control thread", PROGRAM_COST,
     "ns_per_client_tick"},
    {"ENet", "all replication, and encryption", PROGRAM_ENET, "ns_per_client_tick"},
    {"the textbook loop", "channels, loss and the port", PROGRAM_TEXTBOOK, "ns_per_client_tick"},
    {"@colyseus/schema", "setting fields, finding who is in range, encryption and transport",
     PROGRAM_COLYSEUS, "ns_per_client_tick"},
};

void curve_add(struct curve *curve, struct point point)
{
    if (!(point.clients > 0 && point.value > 0) || curve->count == MOST_POINTS)
        return;
    struct point *at = curve->points, *end = at + curve->count;
    while (at < end && at->clients < point.clients)
        at++;
    if (at == end || at->clients > point.clients) {
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        curve->count++;
    } else if (at->value <= point.value) {
        return;
    }
    *at = point;
}

struct contestant contest_enter(const json_t *results, enum contestant_kind kind)
{
    const struct entrant *entrant = &entrants[kind];
    struct contestant contestant = {entrant->name, .leaves_out = entrant->leaves_out};
    const struct run *run;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        bool is_arena = !run->words[0] || (strcmp(run->words[0], "arena") == 0 && !run->words[1]);
        const json_t *try = results_best(results, run->name);
        if (run->program == entrant->program && is_arena)
            curve_add(&contestant.cost_ns, (struct point){results_number(try, "clients"),
                                                          try_figure(try, entrant->key), try});
    }
    return contestant;
}

/*
 * A client may cost more in a larger world, so a tick's time is taken as a power of the clients
 * between two points, and beyond the ends. It is never taken to grow slower than they do.
 */
double curve_clients_per_core(const struct curve *cost_ns)
{
    if (!cost_ns->count)
        return NAN;
    double tick_ns = (double)NS_PER_S / PLAN_TICK_HZ, power = 1;
    const struct point *low = cost_ns->points, *last = low + cost_ns->count - 1;
    while (low + 1 < last && low[1].clients * low[1].value < tick_ns)
        low++;
    if (low < last) {
        power += log(low[1].value / low->value) / log(low[1].clients / low->clients);
        bool beyond = last->clients * last->value < tick_ns;
        if (beyond || low->clients * low->value > tick_ns)
            power = fmax(power, 1);
        low += beyond;
    }
    return low->clients * pow(tick_ns / (low->clients * low->value), 1 / power);
}

double contest_live_ns(const json_t *try)
{
    return try_figure(try, "cpu_share.appliance") * NS_PER_S /
           try_figure(try, "client_ticks_per_s");
}

double contest_live_clients_per_core(const json_t *try)
{
    return (double)NS_PER_S / PLAN_TICK_HZ / contest_live_ns(try);
}

double contest_rounded(double clients)
{
    double unit = pow(10, fmax(floor(log10(clients)) - 2, 0));
    return round(clients / unit) * unit;
}
