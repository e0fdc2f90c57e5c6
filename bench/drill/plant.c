#include "bench/drill/plant.h"

static enum fault fault_due(const struct game *game)
{
    bool is_due = (game->restarted || game->part->ledger->director.planting) && !game->planted;
    return is_due ? game->part->options->fault : FAULT_NONE;
}

unsigned plant_runs(struct game *game, uint64_t client_id)
{
    enum fault fault = client_id == FAULT_VICTIM ? fault_due(game) : FAULT_NONE;
    game->planted |= fault == FAULT_LOST_CALL;
    return fault == FAULT_LOST_CALL ? 0 : fault == FAULT_DOUBLED_CALL ? 2 : 1;
}

void plant_fault(struct game *game)
{
    struct throng_server *server = game->server;
    throng_actor victim = game->handles[FAULT_VICTIM];
    switch (fault_due(game)) {
    case FAULT_DISCONNECTED:
        return game_expect(game, throng_server_kick(server, FAULT_VICTIM));
    case FAULT_MISSING:
        return game_expect(game, throng_server_hide(server, victim, FAULT_VICTIM, true));
    case FAULT_STALE:
        return game_expect(game, throng_server_set_item(server, victim, RULE_BAG, throng_uint(0),
                                                        throng_uint(UINT32_MAX)));
    case FAULT_TORN:
        return game_is_shared(game) ? game_add(game, victim, RULE_SUM, 1)
                                    : game_step_player(game, FAULT_VICTIM);
    case FAULT_BACKWARDS:
        return game_set(game, victim, RULE_STEP, 0);
    case FAULT_LOST_OWNER_CALL:
        return game_add(game, victim, RULE_TOLD, 1);
    case FAULT_DOUBLED_OWNER_CALL:
        game_tell(game, victim);
        game_add(game, victim, RULE_TOLD, -1);
        return game_tell(game, victim);
    case FAULT_DISOWNED:
        return game_expect(game, throng_server_set_owner(server, victim, THRONG_NO_CLIENT));
    case FAULT_RENAMED:
        game->planted = true;
        return game_spawn(game, FAULT_VICTIM);
    default:
        return;
    }
}
