/* Holds a client's bulk values and items against the inventory. */
#include "tests/sim/simulator/play.h"

static struct item_copy *copy_of(struct observer *observer, uint32_t number)
{
    GROW(observer->items, observer->item_capacity, number + 1);
    return &observer->items[number];
}

static uint64_t value_held(const struct observer *observer, uint32_t number)
{
    return number < observer->item_capacity ? observer->items[number].value : 0;
}

static uint64_t version_value(const struct play *play, const struct item *item, uint32_t version)
{
    return value_fingerprint(play, item->versions[version].value);
}

static uint64_t initial_value(const struct play *play, const struct item *item, uint32_t actor)
{
    return version_value(play, item, item_version_at(item, play_first_commit(play, actor)));
}

/* Arrivals ------------------------------------------------------------------------------------ */

/* Whether some frame up to `moment` left this version: merged commits show only their last. */
static bool was_left(const struct play *play, const struct item *item, uint32_t actor,
                     uint32_t version, uint32_t moment)
{
    uint32_t commit =
        (uint32_t)max_u64(item->versions[version].commit, play->draft->actors[actor].born);
    uint32_t first = history_of_commit(&play->history, commit);
    return first <= moment &&
           item_version_at(item, play->history.moments[first]->world->commit) == version;
}

/*
 * Moves the copy to the earliest version with this value that is not behind it. A key that was
 * removed and added again may show as gone in between, even if both were in one commit.
 */
static bool advance(const struct play *play, const struct item *item, struct item_copy *copy,
                    uint32_t actor, uint32_t moment)
{
    uint32_t last = item_version_at(item, play->history.moments[moment]->world->commit);
    for (uint32_t version = copy->version; version <= last; version++) {
        if (version_value(play, item, version) == copy->value &&
            (!copy->value || was_left(play, item, actor, version, moment))) {
            copy->version = version;
            return true;
        }
    }
    return false;
}

static bool was_withheld(const struct observer *observer, uint32_t actor, int property,
                         uint32_t last)
{
    const struct play *play = observer->visit->play;
    for (uint32_t i = observer->copies[actor].entitled; i <= last; i++)
        if (history_disclose(&play->history, i, observer->visit->client, actor, property) ==
            SHOWN_NOTHING)
            return true;
    return false;
}

/* Between initial and current items a client may see a key go that is in both, in other cells. */
static bool may_be_between(const struct play *play, const struct item *item, uint32_t actor,
                           int property)
{
    uint32_t version = item_version_at(item, play_first_commit(play, actor));
    while (version < item->count && item->versions[version].value)
        version++;
    return version < item->count && play->actors[actor].cls->properties[property].condition ==
                                        THRONG_CONDITION_INITIAL_OR_OWNER;
}

struct arrival {
    uint32_t client, actor;
    int property;
    uint32_t moment;
};

/* What is wrong with the copy's value if it was sent in that moment, or NULL. */
static const char *judge(const struct play *play, const struct item *item, struct item_copy *copy,
                         struct arrival at)
{
    const struct history *history = &play->history;
    enum disclosure shown =
        history_standing(history, at.moment, at.client, at.actor) == FORBIDDEN
            ? SHOWN_NOTHING
            : history_disclose(history, at.moment, at.client, at.actor, at.property);
    if (shown == SHOWN_NOTHING)
        return "a packet carries bulk that its receiver is not entitled to";
    if (shown == SHOWN_INITIAL ? copy->value == initial_value(play, item, at.actor)
                               : advance(play, item, copy, at.actor, at.moment))
        return NULL;
    return copy->value ? "a bulk value or an item is none that its actor held, or went back"
                       : "a bulk value or an item went that its actor kept";
}

void bulk_note(struct observer *observer, uint32_t actor, int property, uint64_t key,
               uint64_t value)
{
    struct play *play = observer->visit->play;
    uint32_t number = inventory_find(&play->inventory, actor, property, key);
    uint32_t moment = observer_moment(observer), client = observer->visit->client;
    observer_require(observer, actor, number, "an item has a key that its actor never had");
    const struct item *item = &play->inventory.items[number];
    struct item_copy *copy = copy_of(observer, number);
    copy->value = value;
    observer->copies[actor].bulk_unchecked = true;
    if (!value && was_withheld(observer, actor, property, moment)) {
        play->tallies->withdrawn_items++;
        return;
    }
    if (!value && key && may_be_between(play, item, actor, property))
        return;

    /* What came for a subobject while it was unseen is told of after its spawn. */
    bool waited =
        play->draft->actors[actor].outer && observer->copies[actor].spawned_us == play->rig->now.us;
    const char *fault = judge(play, item, copy, (struct arrival){client, actor, property, moment});
    while (fault && waited && --moment)
        if (!judge(play, item, copy, (struct arrival){client, actor, property, moment}))
            fault = NULL;
    observer_require(observer, actor, !fault, fault);
    ++*(!key    ? &play->tallies->bulk_values
        : value ? &play->tallies->items
                : &play->tallies->removed_items);
}

/* A set's items are all alike. */
static uint64_t item_fingerprint(const struct throng_property_spec *spec,
                                 const struct throng_item *item)
{
    if (!item)
        return 0;
    return spec->element ? fingerprint(spec->element, item->value)
                         : fingerprint(spec, throng_bool(!item->value.kind));
}

static void on_item_changed(void *user, struct throng_replica *replica, int property,
                            enum throng_item_change change, const struct throng_item *item,
                            const struct throng_item *old)
{
    struct observer *observer = user;
    const struct play *play = observer->visit->play;
    uint32_t actor = observer_actor(observer, replica);
    const struct throng_property_spec *spec = &play->actors[actor].cls->properties[property];
    observer_copy(observer, actor);
    observer_require(observer, actor,
                     spec->key && !item == (change == THRONG_ITEM_REMOVED) &&
                         !old == (change == THRONG_ITEM_ADDED),
                     "an item's callback is malformed");

    uint64_t key = fingerprint(spec->key, (item ? item : old)->key);
    uint64_t value = item_fingerprint(spec, item), before = item_fingerprint(spec, old);
    uint32_t number = inventory_find(&play->inventory, actor, property, key);
    observer_require(observer, actor,
                     before == value_held(observer, number) &&
                         (!old || fingerprint(spec->key, old->key) == key),
                     "an old item is not the one that the callbacks last told of");
    observer_require(observer, actor, value != before || type_has_synonyms(spec),
                     "a callback names an item that did not change");
    bulk_note(observer, actor, property, key, value);
}

void bulk_listen(struct throng_client_callbacks *callbacks)
{
    callbacks->item_changed = on_item_changed;
}

void bulk_forget(struct observer *observer, uint32_t actor)
{
    const struct play *play = observer->visit->play;
    FOR_EACH_BIT (property, play->actors[actor].cls->bulk)
        FOR_EACH_ITEM (number, &play->inventory, actor, property)
            copy_of(observer, number)->value = 0;
}

/* After a packet ------------------------------------------------------------------------------ */

static size_t count_held(const struct observer *observer, uint32_t actor, int property)
{
    size_t count = 0;
    FOR_EACH_ITEM (number, &observer->visit->play->inventory, actor, property)
        count += value_held(observer, number) != 0;
    return count;
}

static bool is_true_copy(const struct observer *observer, uint32_t actor,
                         const struct throng_replica *replica, int property)
{
    const struct play *play = observer->visit->play;
    const struct throng_property_spec *spec = &play->actors[actor].cls->properties[property];
    if (!spec->key)
        return fingerprint(spec, throng_replica_get(replica, property)) ==
               observer->copies[actor].values[property];
    struct throng_item item, found;
    size_t count = 0;
    for (uint32_t cursor = 0; throng_replica_next_item(replica, property, &cursor, &item);
         count++) {
        uint64_t key = fingerprint(spec->key, item.key);
        if (!throng_replica_find_item(replica, property, item.key, &found) ||
            item_fingerprint(spec, &found) !=
                value_held(observer, inventory_find(&play->inventory, actor, property, key)))
            return false;
    }
    return count == count_held(observer, actor, property) &&
           count == throng_replica_item_count(replica, property);
}

void bulk_check(struct observer *observer, uint32_t actor, const struct throng_replica *replica)
{
    const struct play *play = observer->visit->play;
    struct copy *copy = &observer->copies[actor];
    uint32_t bulk = play->actors[actor].cls->bulk;
    if (!bulk || (!copy->bulk_unchecked && copy->recorded_us != play->rig->now.us))
        return;

    copy->entitled = history_of_frame(&play->history, copy->frame);
    FOR_EACH_BIT (i, bulk) {
        bool withheld = history_disclose(&play->history, copy->entitled, observer->visit->client,
                                         actor, (int)i) == SHOWN_NOTHING;
        observer_require(observer, actor,
                         copy->carried || !withheld || !count_held(observer, actor, (int)i),
                         "a client keeps bulk that it is no longer sent");
        observer_require(observer, actor,
                         !copy->bulk_unchecked || is_true_copy(observer, actor, replica, (int)i),
                         "bulk changed without a callback");
    }
    if (copy->bulk_unchecked)
        names_gather(observer, actor, replica, bulk);
    copy->bulk_unchecked = false;
}

/* Freshness ----------------------------------------------------------------------------------- */

static bool is_fresh(const struct observer *observer, uint32_t actor, uint32_t number,
                     enum disclosure shown, uint32_t first_commit)
{
    const struct play *play = observer->visit->play;
    const struct item *item = &play->inventory.items[number];
    uint64_t value = value_held(observer, number);
    if (shown != SHOWN_CURRENT)
        return value == (shown == SHOWN_INITIAL ? initial_value(play, item, actor) : 0);
    for (uint32_t version = item_version_at(item, first_commit); version < item->count; version++)
        if (version_value(play, item, version) == value)
            return true;
    return false;
}

bool bulk_is_fresh(const struct observer *observer, uint32_t actor, uint32_t first, uint32_t last)
{
    const struct play *play = observer->visit->play;
    const struct history *history = &play->history;
    uint32_t client = observer->visit->client;
    if (history_lowest(history, first, last, client, actor) == FORBIDDEN)
        return true;
    uint32_t oldest = history->moments[first]->bearings[actor].oldest;
    FOR_EACH_BIT (property, play->actors[actor].cls->bulk) {
        enum disclosure shown = history_disclose(history, last, client, actor, (int)property);
        uint32_t same = first;
        while (same < last &&
               history_disclose(history, same, client, actor, (int)property) == shown)
            same++;
        FOR_EACH_ITEM (number, &play->inventory, actor, property)
            if (same == last &&
                !is_fresh(observer, actor, number, shown, history->moments[oldest]->world->commit))
                return false;
    }
    return true;
}
