/* The server's writes, each with its twin in the model's draft or its inventory. */
#include "tests/sim/simulator/steps.h"

/* Targets ------------------------------------------------------------------------------------- */

struct recipe act_recipe(struct play *play, struct targets targets)
{
    struct recipe recipe = {0};
    for (int i = 0; i < VALUE_TARGETS; i++) {
        const struct play_actor *named = &play->actors[targets.actors[i]];
        recipe.names[i] = named->guid && play_one_in(play, 2) ? named->guid : named->handle;
    }
    choose_afresh(play);
    return recipe;
}

uint32_t act_dead_target(const struct play *play, struct targets targets,
                         const struct recipe *recipe)
{
    FOR_EACH_BIT (i, recipe->used) {
        uint32_t actor = targets.actors[i];
        if (actor && !play->draft->actors[actor].alive &&
            recipe->names[i] == play->actors[actor].handle)
            return actor;
    }
    return 0;
}

/* Values -------------------------------------------------------------------------------------- */

/* The model does not quantise: for such a type it takes the server's word for what a write is. */
static uint32_t remember(struct play *play, const struct throng_property_spec *spec,
                         struct throng_value given, struct throng_value read)
{
    return value_remember(play, spec, given.kind && type_is_exact(spec) ? given : read);
}

static struct item *item_of(struct play *play, uint32_t actor, int property, uint64_t key)
{
    uint32_t number = inventory_find(&play->inventory, actor, property, key);
    return number ? &play->inventory.items[number] : NULL;
}

static void note_value(struct play *play, uint32_t actor, int property, struct throng_value given)
{
    const struct play_class *cls = play->actors[actor].cls;
    struct ref_actor *it = &play->draft->actors[actor];
    struct throng_value read =
        throng_server_get(play->rig->server, play->actors[actor].handle, property);
    uint32_t value = remember(play, &cls->properties[property], given, read);
    if (cls->bulk >> property & 1) {
        struct item *item = item_of(play, actor, property, 0);
        assert(item);
        item_write(item, item->count ? play->draft->commit : 0, value);
        return;
    }
    it->digest += (play->values.all[value].print - play->values.all[it->values[property]].print) *
                  (2 * (uint64_t)property + 1);
    it->values[property] = value;
    if (property == cls->location)
        memcpy(it->location, read.as.vector, sizeof it->location);
}

void act_read_first_values(struct play *play, uint32_t actor)
{
    const struct play_class *cls = play->actors[actor].cls;
    for (int property = 0; property < (int)cls->spec.property_count; property++) {
        if (cls->properties[property].type == THRONG_TYPE_COLLECTION)
            continue;
        if (cls->bulk >> property & 1)
            inventory_add(&play->inventory, actor, property, 0);
        note_value(play, actor, property, (struct throng_value){0});
    }
}

static void write_value(struct play *play, uint32_t actor, int property, struct throng_value value,
                        uint32_t dead_target)
{
    const struct ref_actor *it = &play->draft->actors[actor];
    enum throng_status status =
        throng_server_set(play->rig->server, play->actors[actor].handle, property, value);
    if (act_is_taken(play, status, actor, dead_target) &&
        (!it->cls->temporary || it->born == play->draft->commit))
        note_value(play, actor, property, value);
}

void act_move(struct play *play, uint32_t actor, const double to[3])
{
    int location = play->actors[actor].cls->location;
    if (location >= 0)
        write_value(play, actor, location, throng_vec3(to[0], to[1], to[2]), 0);
}

/* Collections --------------------------------------------------------------------------------- */

static uint32_t count_items(const struct play *play, uint32_t actor, int property)
{
    uint32_t count = 0;
    FOR_EACH_ITEM (number, &play->inventory, actor, property)
        count += item_value(&play->inventory.items[number]) != 0;
    return count;
}

static void empty_item(struct play *play, struct item *item)
{
    if (item_value(item))
        item_write(item, play->draft->commit, 0);
}

static void set_item(struct play *play, uint32_t actor, int property, struct throng_value key,
                     struct throng_value value, uint32_t dead_target)
{
    const struct throng_property_spec *spec = &play->actors[actor].cls->properties[property];
    throng_actor handle = play->actors[actor].handle;
    struct item *item = item_of(play, actor, property, fingerprint(spec->key, key));
    enum throng_status status =
        throng_server_set_item(play->rig->server, handle, property, key, value);
    if (!item_value(item) && count_items(play, actor, property) == spec->max_count) {
        play_require(play, status != THRONG_OK, "an item too many was not refused");
        play->tallies->refused_calls++;
        return;
    }
    if (!act_is_taken(play, status, actor, dead_target))
        return;

    struct throng_item read;
    play_require(play, throng_server_find_item(play->rig->server, handle, property, key, &read),
                 "the server does not find an item that it was given");
    if (!item) {
        item = inventory_add(&play->inventory, actor, property, fingerprint(spec->key, key));
        item_write(item, 0, 0);
    }
    item_write(item, play->draft->commit,
               spec->element ? remember(play, spec->element, value, read.value)
                             : value_remember(play, spec, throng_bool(true)));
}

static void edit_collection(struct play *play, uint32_t actor, int property, struct targets targets,
                            struct recipe *recipe)
{
    const struct throng_property_spec *spec = &play->actors[actor].cls->properties[property];
    struct throng_server *server = play->rig->server;
    throng_actor handle = play->actors[actor].handle;
    struct throng_value key = choose_key(play, spec->key, play_pick(play, spec->max_count + 2));
    struct throng_value value = {0};

    if (play_one_in(play, 10 * spec->max_count)) {
        if (act_is_taken(play, throng_server_clear_items(server, handle, property), actor, 0))
            FOR_EACH_ITEM (number, &play->inventory, actor, property)
                empty_item(play, &play->inventory.items[number]);
    } else if (play_one_in(play, 3)) {
        if (act_is_taken(play, throng_server_remove_item(server, handle, property, key), actor, 0))
            empty_item(play, item_of(play, actor, property, fingerprint(spec->key, key)));
    } else {
        if (spec->element)
            value = choose_value(play, spec->element, value, recipe);
        set_item(play, actor, property, key, value, act_dead_target(play, targets, recipe));
    }
}

void act_write(struct play *play, uint32_t actor, int property, struct targets targets)
{
    const struct play_actor *it = &play->actors[actor];
    const struct throng_property_spec *spec = &it->cls->properties[property];
    struct recipe recipe = act_recipe(play, targets);
    char mark[MARK_BYTES];
    if (it->cls->bulk >> property & 1) {
        wiretap_mark(mark, actor, property, play->draft->commit == play_first_commit(play, actor));
        recipe.mark = mark;
    }

    if (spec->type == THRONG_TYPE_COLLECTION) {
        edit_collection(play, actor, property, targets, &recipe);
    } else if (property != it->cls->location) {
        struct throng_value last = throng_server_get(play->rig->server, it->handle, property);
        struct throng_value value = choose_value(play, spec, last, &recipe);
        write_value(play, actor, property, value, act_dead_target(play, targets, &recipe));
    }
}
