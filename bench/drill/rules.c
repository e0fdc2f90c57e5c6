#include "bench/drill/rules.h"

enum {
    TABLES_IN_A_ROW = 256,
    TABLE_PITCH_M = 100,
    CULL_M = 40,
};

static const struct throng_property_spec bag_key = {.type = THRONG_TYPE_UINT8};
static const struct throng_property_spec bag_element = {.type = THRONG_TYPE_UINT32};

static const struct throng_property_spec properties[RULE_PROPERTIES] = {
    [RULE_POSITION] = {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION, .precision = 1},
    [RULE_PLAYER] = {.name = "player", .type = THRONG_TYPE_UINT32},
    [RULE_STEP] = {.name = "step", .type = THRONG_TYPE_UINT32},
    [RULE_SUM] = {.name = "sum", .type = THRONG_TYPE_UINT64},
    [RULE_BAG] = {"bag", THRONG_TYPE_COLLECTION, .key = &bag_key, .element = &bag_element,
                  .max_count = BAG_KEYS},
    [RULE_HEARD] = {"heard", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_OWNER_ONLY},
    [RULE_LOST] = {"lost", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_OWNER_ONLY},
    [RULE_CUT_OFF] = {"cut_off", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_OWNER_ONLY},
    [RULE_DOUBLED] = {"doubled", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_OWNER_ONLY},
    [RULE_TOLD] = {"told", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_OWNER_ONLY},
    [RULE_BALLAST] = {"ballast", THRONG_TYPE_BYTES, .condition = THRONG_CONDITION_GROUP_ONLY,
                      .max_bytes = BALLAST_BYTES},
};

static const struct throng_property_spec arguments[RULE_ARGUMENTS] = {
    [ARGUMENT_NUMBER] = {.name = "number", .type = THRONG_TYPE_UINT32},
    [ARGUMENT_FIRST] = {.name = "first", .type = THRONG_TYPE_BOOL},
};

static const struct throng_rpc_spec rpcs[RULE_RPCS] = {
    [RPC_COUNT] = {"count", THRONG_RPC_SERVER, true, arguments, RULE_ARGUMENTS},
    [RPC_TELL] = {"tell", THRONG_RPC_OWNER, true, arguments, 1},
};

const struct throng_class_spec rules_class = {
    .path = "/Bench/Drilled",
    .cull_distance = CULL_M,
    .properties = properties,
    .property_count = RULE_PROPERTIES,
    .rpcs = rpcs,
    .rpc_count = RULE_RPCS,
};

struct throng_value rules_position(uint32_t players, uint32_t player, uint64_t step)
{
    uint32_t table = rules_table(players, player), row = table / TABLES_IN_A_ROW;
    return throng_vec3(table % TABLES_IN_A_ROW * TABLE_PITCH_M, row * TABLE_PITCH_M,
                       (double)((step + player) % PACES));
}
