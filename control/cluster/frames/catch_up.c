/* An edge that has missed a frame, or has a new term, catches up from gists and a portrait. */
#include "control/cluster/frames/edge.h"
#include "control/world/clients/roll.h"
#include "control/world/controls.h"

void catch_up_ask(struct edge *edge)
{
    bool is_same = edge->life == term_life(edge->term);
    uint64_t lacks_after = is_same ? edge->progress->frame : edge->life ? 0 : LACKS_NOTHING;
    size_t size = is_same ? 0 : edge->names.size;
    uint8_t *at = term_begin_letter(edge->term, LETTER_PORTRAIT_WANTED, 8 + 8 + size);
    at = put_u64(put_u64(at, world_snapshot(edge->world)->frame), lacks_after);
    term_post(edge->term, put_bytes(at, edge->names.data, size));
    edge->progress->is_serving = edge->has_missed = false;
}

static void cut_off(struct edge *edge, const char *why)
{
    report_cut_off(edge->cluster, world_dismiss_own(edge->world, THRONG_DISCONNECT_CUT_OFF), why);
}

/* Only a frame that was refused can be made up for. */
void catch_up_after(struct edge *edge, enum mirror_outcome outcome,
                    const struct throng_error *error)
{
    edge->is_unfit = outcome == MIRROR_UNFIT;
    edge->progress->is_serving = false;
    cluster_report(edge->cluster, edge->is_unfit ? NEWS_FATAL : NEWS_TROUBLE,
                   "cannot follow the origin's world: %s", error->message);
    if (outcome != MIRROR_REFUSED) {
        cut_off(edge, MAY_LACK_A_CALL);
        edge->life = 0;
    }
    if (!edge->is_unfit)
        catch_up_ask(edge);
}

static void take_gists(struct edge *edge, struct reader gists)
{
    struct throng_error error = {.message = "a gist is malformed"};
    for (struct told_frame gist; reader_left(&gists);) {
        if (!told_frame_read(&gists, &gist) ||
            mirror_take_frame(edge->world, &gist, now_us(edge), &error) != MIRROR_APPLIED) {
            cut_off(edge, error.message);
            return;
        }
    }
}

static enum mirror_outcome catch_up(struct edge *edge, uint64_t world_id, struct reader gists,
                                    const struct told_frame *portrait, struct throng_error *error)
{
    struct world *world = edge->world;
    bool is_foreign = mirror_is_foreign(world, world_id);
    if (is_foreign)
        cut_off(edge, "the origin has another world");
    mirror_cover(world);
    mirror_adopt(world, world_id, now_us(edge));
    if (!is_foreign)
        take_gists(edge, gists);
    const struct snapshot *called = world_snapshot(world);
    enum mirror_outcome outcome = mirror_take_frame(world, portrait, now_us(edge), error);
    /* A new origin never tells of a space or groups that went back to 0 as the last one died. */
    if (!edge->life && reader_left(&gists))
        report_cut_off(edge->cluster, mirror_dismiss_moved(world, called), MAY_LACK_A_CALL);
    mirror_uncover(world);
    return outcome == MIRROR_REFUSED ? MIRROR_ASTRAY : outcome;
}

bool catch_up_read(struct edge *edge, struct reader letter)
{
    uint64_t world_id = read_u64(&letter);
    bool are_all_back = read_u8(&letter);
    size_t size = read_u32(&letter);
    const uint8_t *gists = read_span(&letter, size);
    if (letter.failed || edge->progress->is_serving || edge->is_unfit)
        return false;
    if (edge->life != term_life(edge->term)) {
        mirror_change_original(edge->world);
        edge->life = 0;
    }
    if (!are_all_back && !mirror_is_foreign(edge->world, world_id))
        cut_off(edge, "a simulation has not come back with its reliable calls");

    struct throng_error error;
    struct told_frame portrait;
    enum mirror_outcome outcome = mirror_read_passage(edge->world, letter, &portrait, &error);
    if (outcome == MIRROR_APPLIED)
        outcome = catch_up(edge, world_id, reader_of(gists, size), &portrait, &error);
    if (outcome != MIRROR_APPLIED) {
        catch_up_after(edge, outcome, &error);
        return true;
    }
    edge->life = term_life(edge->term);
    edge->progress->is_serving = true;
    cluster_counts(edge->cluster)->portraits++;
    note_frame(edge);
    return true;
}
