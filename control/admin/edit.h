/* What the commands that change the world share. Each is one commit, by a source of its own. */
#pragma once

#include "control/admin/appliance.h"
#include "control/admin/command.h"
#include "control/admin/values.h"
#include "protocol/feed.h"
#include "protocol/schema/asset.h"

/* A commit in the making. Start with `appliance`, and end with edit_finish() or edit_abandon(). */
struct edit {
    struct appliance *appliance;
    struct buffer operations;
    struct buffer classes; /* pointers, in the order of the source's numbers for them */
    struct assets assets;  /* those that the world does not have yet */
    struct allocation *arena;
    uint32_t spawn_count;
    bool out_of_memory;     /* edit_finish() reports it */
    struct receipt receipt; /* after edit_finish() */
};

/* Every operation begins with its type and a u64. The others append its further fields. */
void edit_begin(struct edit *edit, enum feed_operation operation, uint64_t subject);
void edit_put(struct edit *edit, const void *data, size_t size);
void edit_put_class(struct edit *edit, const struct throng_class *cls);

static inline void edit_put_u8(struct edit *edit, uint8_t number)
{
    edit_put(edit, &number, sizeof number);
}

static inline void edit_put_u16(struct edit *edit, uint16_t number)
{
    edit_put(edit, &number, sizeof number);
}

static inline void edit_put_u32(struct edit *edit, uint32_t number)
{
    edit_put(edit, &number, sizeof number);
}

static inline void edit_put_u64(struct edit *edit, uint64_t number)
{
    edit_put(edit, &number, sizeof number);
}

/* Begins one of the operations that spawn, and returns the new actor's handle. */
uint64_t edit_begin_spawn(struct edit *edit, enum feed_operation operation);

/* Appends a stored form to `out`, and notes its assets. Its references must name actors. */
bool edit_store(struct edit *edit, const struct property *property,
                const struct throng_value *value, struct buffer *out, struct throng_error *error);

/* Commits. The result has `id` under `id_name`, or after a spawn the first new NetGUID. */
json_t *edit_finish(struct edit *edit, const char *id_name, uint64_t id,
                    struct throng_error *error);

/* Returns NULL. */
json_t *edit_abandon(struct edit *edit);

/* Values: edit_values.c ----------------------------------------------------------------------- */

/* An actor whose values change. */
struct subject {
    uint64_t actor; /* a NetGUID or a handle */
    const struct throng_class *cls;
    const struct items *bulk; /* as in struct actor_info; NULL for a new actor */
};

/* All that the request gives or removes. */
bool edit_values(struct edit *edit, const struct subject *subject, const struct request *request,
                 struct throng_error *error);

/* One property that is no collection. */
bool edit_write(struct edit *edit, const struct subject *subject, const struct property *property,
                const struct throng_value *value, struct throng_error *error);

/*
 * Moves the request's "files" among its "properties", as the text that one would type. They are for
 * a row of properties or arguments, as in property_named().
 */
bool edit_unpack_files(struct edit *edit, const struct property *properties, uint32_t count,
                       const char *what, const struct request *request, struct throng_error *error);

/* Items: edit_items.c ------------------------------------------------------------------------- */

void edit_item(struct edit *edit, const struct subject *subject, const struct property *property,
               enum item_edit change, const uint8_t *bytes, size_t size);

/* All that the request says of one collection: NAME=JSON, NAME.KEY=VALUE and --remove NAME.KEY. */
bool edit_collection(struct edit *edit, const struct subject *subject,
                     const struct property *property, const struct request *request,
                     struct throng_error *error);
