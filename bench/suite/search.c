#include "bench/suite/search.h"

#include "bench/host.h"

#define SEED_SHARE 0.7 /* of the projection, which leaves out the port and the other processes */
#define STEP 1.5       /* until one count has held and another has not */
#define CLOSE_ENOUGH 1.06

enum {
    BLIND_SEED = 10000,
    EDGY_CLIENTS = 1000, /* a smaller square is mostly edge, where players see fewer */
};

bool search_holds(const json_t *try)
{
    return try_figure(try, "served_ratio") >= PLAN_SERVED &&
           (try_figure(try, "updates_per_client_tick") >= PLAN_LEAST_SEEN ||
            results_number(try, "clients") < EDGY_CLIENTS);
}

/* To two digits. */
static uint32_t round_count(double clients)
{
    clients = fmax(clients, 1);
    double unit = pow(10, fmax(floor(log10(clients)) - 1, 0));
    return (uint32_t)fmin(round(clients / unit) * unit, MAX_CONNECTIONS);
}

uint32_t search_seed(const json_t *results)
{
    double cost_ns = try_figure(results_best(results, "cost-arena"), "ns_per_client_tick");
    return cost_ns > 0 ? round_count(SEED_SHARE * NS_PER_S / PLAN_TICK_HZ / cost_ns) : BLIND_SEED;
}

uint32_t search_next(const json_t *tries, uint32_t seed)
{
    double held = 0, too_many = INFINITY;
    size_t index;
    const json_t *try;
    json_array_foreach (tries, index, try) {
        if (search_holds(try))
            held = fmax(held, results_number(try, "clients"));
        else
            too_many = fmin(too_many, results_number(try, "clients"));
    }
    if (too_many <= held * CLOSE_ENOUGH)
        return 0;
    uint32_t next = held && isfinite(too_many) ? round_count(sqrt(held * too_many))
                    : held                     ? round_count(held * STEP)
                    : isfinite(too_many)       ? round_count(too_many / STEP)
                                               : seed;
    return next > held && next < too_many ? next : 0;
}

/* With `above` NAN, the largest that held. Else the smallest with more clients than that. */
static const json_t *find_try(const json_t *results, double above)
{
    const json_t *found = NULL, *try;
    const struct run *run;
    bool searched = false;
    for (size_t i = 0; (run = plan_run(i)); i++) {
        size_t index;
        json_array_foreach (results_tries(results, run->name), index, try) {
            double clients = results_number(try, "clients"),
                   best = results_number(found, "clients");
            bool is_better = isnan(above) ? search_holds(try) && !(clients <= best)
                                          : clients > above && !(clients >= best);
            if (run_is_plain_arena(run) && is_better)
                found = try;
            searched |= run_is_search(run);
        }
    }
    return searched ? found : NULL;
}

const json_t *search_largest(const json_t *results)
{
    return find_try(results, NAN);
}

const json_t *search_next_larger(const json_t *results)
{
    const json_t *largest = search_largest(results);
    return largest ? find_try(results, results_number(largest, "clients")) : NULL;
}

uint32_t search_twice(const json_t *results)
{
    double clients = results_number(search_largest(results), "clients");
    return clients > 0 ? (uint32_t)fmin(2 * clients, MAX_CONNECTIONS) : 0;
}
