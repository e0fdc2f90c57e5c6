#include "bench/workload/level.h"

#include <stdio.h>

#include "bench/host.h"

struct contents {
    struct throng_named_value values[POSE_PROPERTIES];
    char path[sizeof "Prop4294967295"];
};

struct throng_level_spec *level_make(const struct record *record)
{
    uint32_t count = record->scene.props;
    struct throng_level_spec *level = host_allocate(
        1, sizeof *level + count * (sizeof(struct throng_placement) + sizeof(struct contents)));
    struct throng_placement *placements = (void *)(level + 1);
    struct contents *contents = (void *)(placements + count);
    for (uint32_t prop = 0; prop < count; prop++, contents++) {
        snprintf(contents->path, sizeof contents->path, "Prop%u", prop);
        for (enum pose_property property = 0; property < POSE_PROPERTIES; property++)
            contents->values[property] = (struct throng_named_value){
                pose_properties[property].name, pose_value(&record->props[prop], property)};
        placements[prop] = (struct throng_placement){contents->path, LEVEL_CLASS, contents->values,
                                                     POSE_PROPERTIES};
    }
    *level = (struct throng_level_spec){LEVEL_NAME, placements, count};
    return level;
}
