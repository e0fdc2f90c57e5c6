#include "bench/suite/projections.h"

#include "bench/host.h"
#include "bench/suite/contest.h"
#include "bench/suite/markdown.h"

#define LOAD 0.5 /* of a core: the rest is for a NIC's driver, and for catching up */
#define MILLION 1e6

enum {
    FRAMING_BITS = 8 * 24, /* a frame's preamble, checksum and gap */
    SLOW_TICK_HZ = 10,
};

static double cores_for(double ns_per_frame, double tick_hz)
{
    return ns_per_frame * tick_hz / NS_PER_S;
}

static double gbit_for(double bytes_per_frame)
{
    return bytes_per_frame * 8 * PLAN_TICK_HZ / 1e9;
}

/* These two are at the costs that a try of `cost arena` found. */
static double shards_for(double players, const json_t *try)
{
    return ceil(cores_for(players * try_figure(try, "ns_per_client_tick"), PLAN_TICK_HZ) / LOAD);
}

static double gbit_out(double players, const json_t *try)
{
    return players * (try_figure(try, "kbit_per_client") * 1e3 + PLAN_TICK_HZ * FRAMING_BITS) / 1e9;
}

void project_sizing(FILE *out, const json_t *results)
{
    struct table table = {out, .columns =
                                   "players | shards | control's cores | shards' memory, MB | "
                                   "Gbit/s out | packets a second, each way"};
    struct curve curve = contest_enter(results, CONTESTANT_THRONG).cost_ns;
    for (const struct point *at = curve.points; at < curve.points + curve.count; at++) {
        table_begin_row(&table);
        table_add_number(&table, at->clients);
        table_add_number(&table, shards_for(at->clients, at->try));
        table_add_number(&table,
                         cores_for(try_figure(at->try, "control_ns_per_frame"), PLAN_TICK_HZ));
        table_add_number(&table, at->clients * try_figure(at->try, "bytes_per_connection") / 1e6);
        table_add_number(&table, gbit_out(at->clients, at->try));
        table_add_number(&table, at->clients * PLAN_TICK_HZ);
        fputc('\n', out);
    }
}

/* A cluster ----------------------------------------------------------------------------------- */

/* For one changed actor, or one input. */
struct item_cost {
    double origin_ns, edge_ns, nats_bytes;
};

struct cluster_costs {
    struct item_cost change, input;
    bool is_known;
    bool is_raised; /* the origin's cost of a change, to that of one appliance */
};

/* Control's time includes idle polling, which a difference takes out. Noise may leave nothing. */
static double rise(const json_t *from, const json_t *to, const char *key)
{
    double risen = try_figure(to, key) - try_figure(from, key);
    return risen > 0 ? risen : NAN;
}

static struct cluster_costs find_costs(const json_t *results)
{
    const json_t *few = results_best(results, "edge-100");
    const json_t *many = results_best(results, "edge-10000");
    const json_t *inputs = results_best(results, "edge-inputs");
    double changes = rise(few, many, "actors");
    double sent = try_figure(inputs, "clients") * try_figure(inputs, "inputs.made_ratio") *
                  try_figure(inputs, "inputs.delivered_ratio");
    double sent_at_edge = sent / 2;
    /* Work displaces polls, so the difference can be too little. An origin does no less. */
    const json_t *alone = results_best(results, "cost-arena");
    double alone_ns = try_figure(alone, "control_ns_per_frame") / try_figure(alone, "actors");
    double origin_ns = rise(few, many, "control_ns_per_frame.origin") / changes;
    return (struct cluster_costs){
        {origin_ns < alone_ns ? alone_ns : origin_ns,
         rise(few, many, "control_ns_per_frame.edge") / changes,
         rise(few, many, "nats_bytes_per_frame") / changes},
        {rise(many, inputs, "control_ns_per_frame.origin") / sent,
         rise(many, inputs, "control_ns_per_frame.edge") / sent_at_edge,
         rise(many, inputs, "other_nats_bytes_per_frame") / sent_at_edge},
        isfinite(changes * sent),
        origin_ns < alone_ns,
    };
}

static void add_item(struct table *table, const char *name, struct item_cost cost, const char *from)
{
    table_begin_row(table);
    table_add_text(table, name);
    table_add_number(table, cost.origin_ns);
    table_add_number(table, cost.edge_ns);
    table_add_number(table, cost.nats_bytes);
    table_add_text(table, from);
    fputc('\n', table->out);
}

void project_cluster_costs(FILE *out, const json_t *results)
{
    struct table table = {out, .columns = "for one | origin's control, ns | edge's control, ns | "
                                          "bytes on NATS | from"};
    struct cluster_costs costs = find_costs(results);
    if (!costs.is_known)
        return;
    add_item(&table, "changed actor", costs.change,
             costs.is_raised ? "the third run less the second; the origin's from `cost arena`"
                             : "the third run less the second");
    add_item(&table, "input", costs.input, "the fourth less the third");
}

void project_million(FILE *out, const json_t *results)
{
    struct table table = {out, .columns = "part | 1,000,000 players in one world need"};
    struct cluster_costs costs = find_costs(results);
    const json_t *large = results_best(results, "cost-100000");
    double shards = shards_for(MILLION, large);
    double edges = ceil(MILLION / results_number(large, "clients"));
    if (!costs.is_known || !isfinite(shards))
        return;
    table_begin_row(&table);
    fprintf(out,
            " shards | %s, each half busy, and %s Gbit/s to the players: %s edges with %s each |\n",
            FIGURE(shards, 3), FIGURE(gbit_out(MILLION, large), 3), FIGURE(edges, 3),
            FIGURE(ceil(shards / edges), 3));
    double frame_bytes = MILLION * costs.change.nats_bytes;
    fprintf(out,
            "| NATS | %s MB a frame, so %s Gbit/s to each edge and %s to all; %s Gbit/s of inputs "
            "to the origin |\n",
            FIGURE(frame_bytes / 1e6, 2), FIGURE(gbit_for(frame_bytes), 2),
            FIGURE(gbit_for(frame_bytes) * edges, 2),
            FIGURE(gbit_for(MILLION * costs.input.nats_bytes), 2));
    const char *const threads[] = {"the origin's", "each edge's"};
    const double ns[][2] = {{costs.change.origin_ns, costs.input.origin_ns},
                            {costs.change.edge_ns, costs.input.edge_ns / edges}};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        fprintf(out, "| %s control thread | %s cores for changes, and %s for inputs |\n",
                threads[i], FIGURE(cores_for(MILLION * ns[i][0], PLAN_TICK_HZ), 2),
                FIGURE(cores_for(MILLION * ns[i][1], PLAN_TICK_HZ), 2));
}

/* To two digits. */
static double players_in_thread(double ns_per_player, double tick_hz)
{
    double players = 1 / cores_for(ns_per_player, tick_hz);
    double unit = pow(10, floor(log10(players)) - 1);
    return round(players / unit) * unit;
}

void project_world_size(FILE *out, const json_t *results)
{
    struct table table = {out, .columns = "frames a second | players that fill the origin's thread "
                                          "| without inputs | that fill an edge's | worlds for "
                                          "1,000,000, with the origin's thread half busy"};
    struct cluster_costs costs = find_costs(results);
    double player_ns = costs.change.origin_ns + costs.input.origin_ns;
    const double rates[] = {PLAN_TICK_HZ, SLOW_TICK_HZ};
    for (size_t i = 0; i < COUNT_OF(rates) && costs.is_known; i++) {
        table_begin_row(&table);
        table_add_number(&table, rates[i]);
        table_add_number(&table, players_in_thread(player_ns, rates[i]));
        table_add_number(&table, players_in_thread(costs.change.origin_ns, rates[i]));
        table_add_number(&table, players_in_thread(costs.change.edge_ns, rates[i]));
        table_add_number(&table, ceil(cores_for(MILLION * player_ns, rates[i]) / LOAD));
        fputc('\n', out);
    }
}
