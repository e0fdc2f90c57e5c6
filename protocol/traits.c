#include "protocol/traits.h"

#include "protocol/base/error.h"

const struct trait actor_traits[TRAIT_COUNT] = {
    [THRONG_TRAIT_SPACE] = {"space", THRONG_KIND_UINT, 1, UINT32_MAX,
                            "only clients in this space can hold it"},
    [THRONG_TRAIT_GROUPS] = {"groups", THRONG_KIND_UINT, 1, 0x1p64,
                             "unless 0, only clients with one of these bits can hold it"},
    [THRONG_TRAIT_SECRET_GROUPS] = {"secret_groups", THRONG_KIND_UINT, 1, 0x1p64,
                                    "clients with one of these bits get its group_only properties"},
    [THRONG_TRAIT_OWNER_ACTOR] = {"owner_actor", THRONG_KIND_ACTOR, 0, 0,
                                  "without an owner of its own, it has this actor's"},
    [THRONG_TRAIT_INSTIGATOR] = {"instigator", THRONG_KIND_ACTOR, 0, 0,
                                 "it is relevant to those who view from this actor"},
    [THRONG_TRAIT_PARENT] = {"parent", THRONG_KIND_ACTOR, 0, 0,
                             "it is attached to this actor, and relevant with it"},
    [THRONG_TRAIT_USES_OWNER_RELEVANCY] = {"uses_owner_relevancy", THRONG_KIND_BOOL, 1, 1,
                                           "it is relevant with its owner actor"},
    [THRONG_TRAIT_HIDDEN] = {"hidden", THRONG_KIND_BOOL, 1, 1, "it is not relevant by distance"},
    [THRONG_TRAIT_CULL_DISTANCE] = {"cull_distance", THRONG_KIND_REAL, 0.001, 1e9,
                                    "in place of its class's, or 0 for that"},
    [THRONG_TRAIT_AUTONOMOUS] = {"autonomous", THRONG_KIND_BOOL, 1, 1,
                                 "its owner's replica is an autonomous proxy"},
    [THRONG_TRAIT_PHYSICS] = {"physics", THRONG_KIND_BOOL, 1, 1,
                              "all get its simulated_or_physics properties"},
    [THRONG_TRAIT_CUSTOM] = {"custom", THRONG_KIND_BOOL, 1, 1, "its custom properties are sent"},
};

const struct trait client_traits[CLIENT_TRAIT_COUNT] = {
    [THRONG_CLIENT_TRAIT_SPACE] = {"space", THRONG_KIND_UINT, 1, UINT32_MAX,
                                   "it can hold only the actors of this space"},
    [THRONG_CLIENT_TRAIT_GROUPS] = {"groups", THRONG_KIND_UINT, 1, 0x1p64,
                                    "the groups that it is in, a bit each"},
    [THRONG_CLIENT_TRAIT_RATE] = {"rate_bytes_per_s", THRONG_KIND_UINT, LOWEST_RATE_BYTES_PER_S,
                                  HIGHEST_RATE_BYTES_PER_S, "its budget, or 0 for the default"},
};

static bool refuse_number(const struct trait *trait, double number, struct throng_error *error)
{
    return FAIL(error, THRONG_INVALID, "%s is 0, or from %.10g to %.10g, not %.10g", trait->name,
                trait->min, trait->max, number);
}

bool trait_check(const struct trait *trait, uint64_t bits, struct throng_error *error)
{
    double number = trait->kind == THRONG_KIND_REAL ? trait_real(bits) : (double)bits;
    return !bits || trait->kind == THRONG_KIND_ACTOR ||
           (number >= trait->min && number <= trait->max) || refuse_number(trait, number, error);
}

bool trait_store(const struct trait *trait, const struct throng_value *value, uint64_t *bits,
                 struct throng_error *error)
{
    bool is_integer = value->kind == THRONG_KIND_INT || value->kind == THRONG_KIND_UINT;
    bool takes_integer = trait->kind == THRONG_KIND_UINT || trait->kind == THRONG_KIND_REAL;
    if (value->kind != trait->kind && !(is_integer && takes_integer))
        return FAIL(error, THRONG_INVALID, "%s takes %s", trait->name,
                    trait->kind == THRONG_KIND_REAL    ? "a number"
                    : trait->kind == THRONG_KIND_UINT  ? "an integer"
                    : trait->kind == THRONG_KIND_ACTOR ? "an actor"
                                                       : "a bool");
    if (value->kind == THRONG_KIND_INT && value->as.integer < 0)
        return refuse_number(trait, (double)value->as.integer, error);

    uint64_t stored = trait->kind == THRONG_KIND_BOOL ? value->as.boolean : value->as.natural;
    if (trait->kind == THRONG_KIND_REAL) {
        double real = (is_integer ? (double)stored : value->as.real) + 0.0; /* -0 becomes 0 */
        memcpy(&stored, &real, sizeof stored);
    }
    if (!trait_check(trait, stored, error))
        return false;
    *bits = stored;
    return true;
}
