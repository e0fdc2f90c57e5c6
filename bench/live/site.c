#include "bench/live/site.h"

#include "bench/host.h"
#include "control/admin/client.h"

enum {
    SERVING_PATIENCE_S = 60,
    SERVING_POLL_US = 20 * US_PER_MS,
};

bool site_start(struct site *site, struct options *options, struct throng_error *error)
{
    if (options->edges && !broker_start(&site->broker, options->scene.drilled, error))
        return false;
    for (uint32_t place = ORIGIN; place <= options->edges; place++) {
        struct target *target = &site->appliances[site->count++];
        target->place = place;
        target->nats = site->broker.clients.address;
        target->realm = site->appliances[ORIGIN].realm;
        if (!target_start(target, options, error))
            return false;
        site->addresses[place] = target->address;
    }
    for (uint32_t place = ORIGIN + 1; place < site->count; place++)
        if (!site_await_serving(site, place, error))
            return false;
    return true;
}

bool site_is_well(struct site *site, struct throng_error *error)
{
    for (uint32_t place = 0; place < site->count; place++)
        if (!target_is_well(&site->appliances[place], error))
            return false;
    return broker_is_well(&site->broker, error);
}

bool site_read(const struct site *site, struct counts *counts, struct throng_error *error)
{
    *counts = (struct counts){0};
    for (uint32_t place = 0; place < site->count; place++) {
        struct counts one;
        if (!target_read(&site->appliances[place], &one, error))
            return false;
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            counts->values[counter] += one.values[counter];
    }
    return true;
}

bool site_read_share(const struct site *site, uint32_t place, struct share *share,
                     struct throng_error *error)
{
    json_t *cluster = admin_call(site->appliances[place].run_dir, "cluster", NULL, 0, error);
    if (!cluster)
        return false;
    const char *state = json_string_value(json_object_get(cluster, "state"));
    json_t *counters = json_object_get(cluster, "counters");
    share->is_serving = state && strcmp(state, "serving") == 0;
#define READ(name) admin_read_u64(json_object_get(counters, #name), &share->name)
    bool good =
        READ(frames) && READ(frame_bytes) && READ(gaps) && READ(portraits) && READ(nats_bytes_out);
#undef READ
    json_decref(cluster);
    return good || FAIL(error, THRONG_INVALID, "the cluster's counters are not of this version");
}

bool site_read_passings(const struct site *site, uint32_t place, struct passings *passings,
                        struct throng_error *error)
{
    json_t *arguments = json_pack("{sb}", "frame_times", true);
    json_t *cluster = admin_call(site->appliances[place].run_dir, "cluster", arguments, 0, error);
    json_decref(arguments);
    if (!cluster)
        return false;
    const json_t *times = json_object_get(cluster, "frame_times");
    passings->count = json_array_size(times);
    bool good = times && passings->count <= MOST_PASSINGS;
    for (size_t i = 0; good && i < passings->count; i++) {
        const json_t *pair = json_array_get(times, i);
        good = admin_read_u64(json_array_get(pair, 0), &passings->at[i].frame) &&
               admin_read_u64(json_array_get(pair, 1), &passings->at[i].us);
    }
    json_decref(cluster);
    return good || FAIL(error, THRONG_INVALID, "the frames' times are not of this version");
}

bool site_await_serving(struct site *site, uint32_t place, struct throng_error *error)
{
    uint64_t deadline_us = host_now_us() + SERVING_PATIENCE_S * US_PER_S;
    for (struct share share; !site_read_share(site, place, &share, NULL) || !share.is_serving;) {
        if (!signals_are_quiet(error) || !site_is_well(site, error))
            return false;
        if (host_now_us() > deadline_us)
            return FAIL(error, THRONG_LIMIT, "%s did not serve in %d s",
                        site->appliances[place].daemon.name, SERVING_PATIENCE_S);
        host_sleep_us(SERVING_POLL_US);
    }
    return true;
}

void site_show_logs(const struct site *site)
{
    for (uint32_t place = 0; place < site->count; place++) {
        fprintf(stderr, "The log of %s:\n", site->appliances[place].name);
        target_show_log(&site->appliances[place]);
    }
    if (site->broker.is_open)
        child_show_log(site->broker.log);
}

bool site_stop(struct site *site, uint64_t patience_us, struct throng_error *error)
{
    bool clean = true;
    while (site->count)
        clean &= target_stop(&site->appliances[--site->count], patience_us, clean ? error : NULL);
    broker_stop(&site->broker);
    return clean;
}
