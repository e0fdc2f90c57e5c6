/*
 * Whose a client's views and traits are: the last source's to set each. Only that one may keep it,
 * or a restore would bring back what another has changed since.
 */
#include "control/world/builder/views.h"
#include "control/world/sequencer/sequencer.h"

static void overrule(const struct source *source, uint64_t client_id, unsigned which)
{
    uint8_t fields[8 + 1];
    put_u8(put_u64(fields, client_id), (uint8_t)which);
    source_tell(source, FEED_OVERRULED, fields, sizeof fields);
}

static void overrule_others(const struct sequencer *sequencer, const struct source *setter,
                            uint64_t client_id, unsigned which)
{
    for (const struct source *source = *sequencer->sources; source; source = source->next)
        if (source != setter)
            overrule(source, client_id, which);
}

uint32_t settings_of_viewer(const struct client *client, unsigned viewer, uint32_t setter)
{
    uint32_t settings = 0;
    for (unsigned which = 0; which < CLIENT_SETTINGS; which++)
        if (client->setters[which] == setter && (which < THRONG_MAX_VIEWERS ? which : 0) == viewer)
            settings |= 1U << which;
    return settings;
}

void settings_pass(const struct sequencer *sequencer, uint32_t actor, uint32_t from,
                   const struct source *to)
{
    for (struct viewing at = {0}; views_next_viewing(sequencer->views, actor, &at);) {
        FOR_EACH_BIT (which, settings_of_viewer(at.client, at.viewer, from)) {
            at.client->setters[which] = to ? to->number : SETTER_IN_TRANSIT;
            if (to)
                overrule_others(sequencer, to, at.client->id, which);
        }
    }
}

/* What an operator sets does not outlive the daemon, so the simulation keeps its own. */
void settings_note(const struct sequencer *sequencer, const struct source *source)
{
    const struct buffer *settings = &sequencer->settings_made;
    for (size_t at = 0; at < settings->size; at += sizeof(struct setting_made)) {
        const struct setting_made *made = (const struct setting_made *)(settings->data + at);
        uint32_t index = views_find(sequencer->views, made->client_id);
        uint32_t *setter =
            index == MAP_NONE ? NULL : &sequencer->views->clients[index].setters[made->which];
        if (source->name[0] && (!setter || *setter != source->number))
            overrule_others(sequencer, source, made->client_id, made->which);
        if (setter)
            *setter = made->setter;
    }
}

bool setting_is_stale(const struct sequencer *sequencer, const struct source *source,
                      uint64_t client_id, unsigned which)
{
    const struct views *views = sequencer->views;
    uint32_t index = sequencer->whole.is_stated ? views_find(views, client_id) : MAP_NONE;
    if (index == MAP_NONE || !views->clients[index].written ||
        views->clients[index].setters[which] == source->number)
        return false;
    const struct view *view = snapshot_view(views->draft->published, index);
    unsigned viewer = which < THRONG_MAX_VIEWERS ? which : 0;
    if (view->kinds[viewer] != VIEW_ACTOR)
        return false;
    uint64_t guid = sequencer->actors[view->eyes[viewer].target].guid;
    if (!whole_tenure(&sequencer->whole, guid).is_given || !alias_find(source, guid))
        return false;
    if (views->clients[index].setters[which] != SETTER_IN_TRANSIT)
        overrule(source, client_id, which);
    return true;
}
