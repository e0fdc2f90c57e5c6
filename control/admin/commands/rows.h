/* Shorthand for the rows of the table of commands. */
#pragma once

#include <float.h>

#include "control/admin/argument.h"
#include "control/admin/command.h"

/* clang-format off */
#define AT(member) .offset = offsetof(struct request, member)
#define IN_ORDER .use = (FIELD_REQUIRED | FIELD_NO_FLAG)
#define STAYS .use = FIELD_NO_KEY
#define GUID {"guid", &field_u64, AT(guid), "GUID", IN_ORDER}
#define CLIENT {"client_id", &argument_client, AT(client_id), "CLIENT", IN_ORDER}
#define OWNER {"owner", &argument_owner, AT(owner), "CLIENT", "the client id that owns it, or none"}
#define SPACE(meaning) {"space", &field_u32, AT(space), "N", meaning, .max = UINT32_MAX}
#define FILES {"file", &argument_named_path, 0, "NAME=FILE", "take that value from a file", \
               .use = (FIELD_NO_KEY | FIELD_REPEATS)}
#define VALUES .takes_properties = true, .attachment = "files"
#define EDITS .edits = true
#define ARGUMENTS(...) .own_arguments = (const struct field[]){__VA_ARGS__, {0}}
#define TRAITS(table) .traits = (table), .trait_count = COUNT_OF(table)
#define NO_ARGUMENTS .own_arguments = (const struct field[]){{0}}
/* Every command with a `list` has this among its arguments. */
#define CURSOR {"cursor", &field_u64, AT(cursor), .use = FIELD_HIDDEN}
/* clang-format on */
