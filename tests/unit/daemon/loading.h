/* Loading a config from words. A suite that uses it has free_config() as its end. */
#pragma once

#include "control/daemon/config.h"
#include "tests/unit/daemon/files.h"

static struct config config;
static struct throng_error error;
static const struct settings *const settings = &config.settings;

static void free_config(void)
{
    config_free(&config);
}

static bool load(const char *const *words)
{
    config_free(&config);
    error = (struct throng_error){0};
    return config_parse_flags(&config, (char *const *)words, &error) &&
           config_load(&config, &error);
}

#define LOAD(...) load((const char *const[]){__VA_ARGS__, NULL})
#define ACCEPT(...) cr_assert(LOAD(__VA_ARGS__), "%s", error.message)
#define REFUSE(message, ...)              \
    do {                                  \
        cr_expect_not(LOAD(__VA_ARGS__)); \
        expect_message(&error, message);  \
    } while (0)
