/* What a failure prints: the broken promise, and how the model saw the actor lately. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/sim/simulator/play.h"

enum {
    CHANGES_SHOWN = 12
};

static void print_moment(const struct play *play, uint32_t moment, uint32_t client, uint32_t actor)
{
    static const char *const standings[] = {"forbidden", "far",    "edge",
                                            "near",      "landed", "granted"};
    const struct moment *then = play->history.moments[moment];
    const struct ref_actor *it = &then->world->actors[actor];
    fprintf(stderr, "  %6" PRIu64 " ms ago, frame %" PRIu64 ": %s%s, anchor %u, owner %u, traits",
            (play->rig->now.us - then->us) / US_PER_MS, then->frame,
            standings[history_standing(&play->history, moment, client, actor)],
            it->alive      ? ""
            : it->torn_off ? " (torn off)"
                           : " (destroyed)",
            ref_anchor(then->world, actor), ref_owner(then->world, actor));
    for (int trait = 0; trait < REF_TRAITS; trait++)
        fprintf(stderr, " %" PRIu64, it->traits[trait]);
    fprintf(stderr, "; client's space %u, levels %u\n", then->seats[client].space,
            then->seats[client].levels);
}

static bool is_news(const struct history *history, uint32_t moment, uint32_t client, uint32_t actor)
{
    const struct ref_world *before = history->moments[moment - 1]->world;
    const struct ref_world *after = history->moments[moment]->world;
    const struct ref_actor *was = &before->actors[actor], *is = &after->actors[actor];
    return actor >= before->end || was->alive != is->alive ||
           ref_owner(before, actor) != ref_owner(after, actor) ||
           memcmp(was->traits, is->traits, sizeof is->traits) != 0 ||
           history_standing(history, moment, client, actor) !=
               history_standing(history, moment - 1, client, actor);
}

static void print_actor(const struct observer *observer, uint32_t actor)
{
    const struct play *play = observer->visit->play;
    const struct history *history = &play->history;
    const struct throng_class_spec *cls = &play->actors[actor].cls->spec;
    const struct copy *copy = &observer->copies[actor];
    fprintf(stderr, "actor %u, NetGUID %" PRIu64 ", %s (%g Hz, timeout %g s): %s, frame %" PRIu64,
            actor, play->actors[actor].guid, cls->path, cls->update_hz, cls->relevant_timeout_s,
            copy->held ? "held" : "not held", copy->frame);
    const struct ref_actor *it = &play->draft->actors[actor];
    if (it->outer)
        fprintf(stderr, ", a subobject of %u", it->outer);
    fprintf(stderr, "%s%s%s%s\n", it->level ? ", placed" : "", cls->temporary ? ", temporary" : "",
            cls->adaptive ? ", adaptive" : "", cls->bands[0].update_hz != 0 ? ", in bands" : "");
    for (uint32_t number = play->applied_call, shown = 0; number && shown < CHANGES_SHOWN / 2;
         number--) {
        const struct play_call *call = &play->calls[number];
        if (call->actor != actor)
            continue;
        fprintf(stderr, "  call %u in frame %" PRIu64 ": RPC %d to %s%s\n", number,
                history->moments[call->moment]->frame, call->rpc,
                (const char *[]){"the server", "the owner", "all"}[call->to],
                call->reliable ? ", reliable" : "");
        shown++;
    }

    for (uint32_t i = history->count - 1, shown = 0;
         shown < CHANGES_SHOWN && actor < history->moments[i]->world->end; i--) {
        if (is_news(history, i, observer->visit->client, actor)) {
            print_moment(play, i, observer->visit->client, actor);
            shown++;
        }
    }
}

void play_fail(const struct play *play, const struct observer *observer, uint32_t actor,
               const char *what)
{
    const struct rig *rig = play->rig;
    fprintf(stderr, "seed %" PRIu64 ", after %" PRIu64 " ms at %g Hz, in frame %" PRIu64 "\n",
            rig->options.seed, (rig->now.us - rig->options.first_us) / US_PER_MS,
            rig->options.model.tick_hz, history_last(&play->history)->frame);
    if (observer)
        fprintf(stderr, "%s %u, whose last packet was of frame %" PRIu64 "\n", observer->name,
                observer->visit->client, throng_client_stats(observer->client).frame);
    if (observer && actor)
        print_actor(observer, actor);
    cr_assert_fail("%s", what);
    abort();
}
