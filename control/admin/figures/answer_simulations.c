/* The simulations that have a name. They are few, so their list is one page. */
#include "control/admin/figures/figure.h"

static json_t *show_simulation(const struct appliance *appliance,
                               const struct simulation_info *info)
{
    double away_s = (double)age_us(appliance, info->left_us, appliance->now().us) / US_PER_S;
    json_t *simulation = json_object();
    put(simulation, "name", json_string(info->name));
    put(simulation, "state", json_string(info->is_away ? "away" : "attached"));
    put_figure(simulation, "away_s", info->is_away ? away_s : NAN);
    put_count(simulation, "actors", info->actors);
    put_count(simulation, "in_transit", info->in_transit);
    put_count(simulation, "kept_calls", info->kept_calls);
    return simulation;
}

json_t *answer_simulation_list(struct appliance *appliance, const struct request *request,
                               struct throng_error *error)
{
    (void)request, (void)error;
    json_t *list = json_array();
    struct simulation_info info;
    for (uint32_t i = 0; world_simulation_at(appliance->world, i, &info); i++)
        json_array_append_new(list, show_simulation(appliance, &info));
    return json_pack("{so}", command_simulation_list.list, list);
}

json_t *answer_simulation_forget(struct appliance *appliance, const struct request *request,
                                 struct throng_error *error)
{
    return world_forget(appliance->world, request->figure.simulation, appliance->now().us, error)
               ? json_object()
               : NULL;
}
