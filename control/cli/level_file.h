/* A level file: map-placed actors in YAML. */
#pragma once

#include "control/admin/level_json.h"

/* For the daemon, which has the classes: as level_json.h describes it. */
json_t *level_file_read(const char *path, struct throng_error *error);

/* For a client, which has to know them before it connects: from the schema that the file names. */
struct throng_level *level_file_load(const char *path, struct throng_error *error);
