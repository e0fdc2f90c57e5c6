/* All that throngd is told: its flags over its config file, with the schema and key they name. */
#pragma once

#include "control/daemon/document.h"
#include "control/daemon/schema.h"
#include "control/daemon/settings.h"

struct config {
    struct settings settings;
    struct schema schema;
    struct realm realm;

    char *const *words;       /* borrowed */
    struct document document; /* holds the text of the settings that came from the file */
};

/*
 * Reads the words after the program's name, which end with NULL. A failure is one of usage. Call
 * config_free() whatever happens.
 */
bool config_parse_flags(struct config *config, char *const *words, struct throng_error *error);

/* Then reads the files, and checks that it all goes together. It needs no privilege or device. */
bool config_load(struct config *config, struct throng_error *error);

/* Replaces the realm's keys with the one or two of a key file. A failure changes nothing. */
bool config_read_keys(const char *path, struct realm *realm, struct throng_error *error);

void config_free(struct config *config);
