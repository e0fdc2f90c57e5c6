/* `token create`, for the daemon and for throngctl by itself. */
#pragma once

#include "control/admin/command.h"
#include "protocol/netcode/token.h"

/* The command's result, with the token in hex. */
json_t *tokens_create(const struct request *request, const struct realm *realm,
                      const struct address_list *addresses, uint64_t now_unix_s,
                      struct random *random);

json_t *tokens_show_addresses(const struct address *addresses, uint32_t count);
