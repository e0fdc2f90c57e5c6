/*
 * What the daemon tells systemd: that it is ready, reloading or stopping, how it is, and that it is
 * alive. Without $NOTIFY_SOCKET these do nothing. Only the control thread calls them.
 */
#pragma once

#include "control/daemon/upkeep.h"

enum {
    SERVICE_STATUS_BYTES = 384
};

/* All zero is one that is not ready. */
struct service {
    bool is_managed, is_reloading;
    uint64_t status_at_us;
    char status[SERVICE_STATUS_BYTES]; /* the last that was sent */
    uint64_t watchdog_us;              /* 0: there is none */
    uint64_t fed_us;
};

void service_ready(struct service *service, const struct appliance *appliance);

/* Call it every few milliseconds, and before upkeep_tend(), so that it sees every reload. */
void service_tend(struct service *service, const struct upkeep *upkeep, uint64_t now_us);

void service_stopping(void);

/* Puts why the daemon cannot run where `systemctl status` shows it. */
void service_failed(const struct throng_error *error);
