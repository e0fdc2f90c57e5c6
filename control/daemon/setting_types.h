/* The types of value that only settings have, and what can be done with a setting of any type. */
#pragma once

#include <jansson.h>

#include "control/daemon/settings.h"

extern const struct field_type setting_cpus;     /* a struct cpu_list */
extern const struct field_type setting_gateways; /* a struct address for each family */
extern const struct field_type setting_http;     /* a struct address, a port of loopback, or off */
extern const struct field_type setting_hosts;    /* text: names of hosts between commas */
extern const struct field_type setting_name;     /* text: one token of a NATS subject */
extern const struct field_type setting_nats;     /* text: URLs between commas */

/* A bool, a number, or the text of its flag; null where it has none. The caller frees it. */
json_t *setting_value(const struct field *field, const struct settings *settings);

/* For one that reloads. Text is copied, and the copy replaces the one that `*kept` has, if any. */
void setting_copy(const struct field *field, const struct settings *from, struct settings *to,
                  char **kept);
