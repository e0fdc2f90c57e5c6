#include "sdk/client/stages.h"

#include "protocol/payload.h"

bool stages_ready(struct stages *stages, uint64_t level_entries)
{
    uint64_t stage = max_u64(stages->told_step >> 1, 1);
    if (!stages->manual || stage == stages->ready_stage)
        return false;
    stages->ready_stage = stage;
    stages->level_entries = level_entries;
    return true;
}

uint8_t *stages_write(const struct stages *stages, uint8_t *at)
{
    if (stages_synced(stages) || (!stages->manual && !stages->level_entries))
        return at;
    at = put_tag(at, MESSAGE_STAGE, stages->manual ? 1 + stages->ready_stage : 0);
    return put_varint(at, stages->level_entries);
}

void stages_report_entry(struct stages *stages, const struct throng_client_callbacks *callbacks,
                         void *user)
{
    if (stages->heard.step >> 1 == stages->told_step >> 1)
        return;
    stages->told_step = stages->heard.step & ~UINT64_C(1);
    if (callbacks->entered)
        callbacks->entered(user, stages->heard.space);
}

void stages_report_sync(struct stages *stages, const struct throng_client_callbacks *callbacks,
                        void *user)
{
    if (stages->heard.step == stages->told_step)
        return;
    stages->told_step = stages->heard.step;
    if (callbacks->synced)
        callbacks->synced(user);
}
