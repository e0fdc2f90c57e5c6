/* Adding and finding classes, and declaring them on the feed. */
#include "protocol/base/error.h"
#include "protocol/schema/definition.h"
#include "sdk/server/server.h"

struct catalogue_entry *server_find_entry(struct throng_server *server,
                                          const struct throng_class *cls)
{
    struct catalogue_entry *entry = catalogue_entry_of(&server->catalogue, cls);
    if (!entry)
        error_set(&server->error, THRONG_INVALID,
                  cls ? "that is not a class of this server"
                      : "the class is NULL, as after a failure to find or add it");
    return entry;
}

static bool queue_declaration(struct throng_server *server, const struct catalogue_entry *entry)
{
    struct buffer fields = {.allocator = &server->options.allocator};
    bool queued = buffer_append(&fields, &entry->number, sizeof entry->number) &&
                  definition_write(entry->cls, &fields) &&
                  server_queue(server, FEED_DECLARE, fields.data, fields.size);
    buffer_free(&fields);
    return queued || server_lacks_memory(server);
}

bool server_declare(struct throng_server *server, struct catalogue_entry *entry)
{
    if (entry->declared)
        return true;
    entry->number = (uint16_t)server->catalogue.declared_count;
    entry->declared = queue_declaration(server, entry);
    server->catalogue.declared_count += entry->declared;
    return entry->declared;
}

bool server_declare_again(struct throng_server *server)
{
    const struct catalogue *catalogue = &server->catalogue;
    uint16_t by_number[MAX_CLASSES] = {0};
    for (uint32_t i = 0; i < catalogue->count; i++)
        if (catalogue->entries[i].declared)
            by_number[catalogue->entries[i].number] = (uint16_t)i;
    for (uint32_t number = 0; number < catalogue->declared_count; number++)
        if (!queue_declaration(server, &catalogue->entries[by_number[number]]))
            return false;
    return true;
}

static struct throng_class *make_class(struct throng_server *server,
                                       const struct throng_class_spec *spec)
{
    if (!spec) {
        error_missing(&server->error, "a class's spec");
        return NULL;
    }
    const struct catalogue_entry *parent =
        spec->extends ? catalogue_find(&server->catalogue, spec->extends) : NULL;
    struct throng_class *cls =
        class_extend(&server->options.allocator, parent ? parent->cls : NULL, spec, &server->error);
    if (!cls || class_check_unreserved(cls, &server->error))
        return cls;
    class_destroy(cls);
    return NULL;
}

const struct throng_class *throng_server_add_class(struct throng_server *server,
                                                   const struct throng_class_spec *spec)
{
    if (!server)
        return NULL;
    struct throng_class *cls = make_class(server, spec);
    if (!cls)
        return NULL;
    struct catalogue_entry *entry = catalogue_find(&server->catalogue, spec->path);
    if (entry) {
        if (!definition_agrees(entry->cls, cls, &server->error))
            entry = NULL;
        class_destroy(cls);
    } else if (server->levels.cls && server->catalogue.count == MAX_CLASSES - 1) {
        error_set(&server->error, THRONG_LIMIT,
                  "class %s: a world has at most %d classes, and its levels take one", spec->path,
                  MAX_CLASSES);
        class_destroy(cls);
    } else {
        entry = catalogue_add(&server->catalogue, cls, &server->error);
    }
    return entry && server_declare(server, entry) ? entry->cls : NULL;
}

const struct throng_class *throng_server_find_class(struct throng_server *server, const char *path)
{
    if (!server)
        return NULL;
    const struct catalogue_entry *entry = path ? catalogue_find(&server->catalogue, path) : NULL;
    if (!entry)
        error_set(&server->error, THRONG_NOT_FOUND, "there is no class %s%s", path ?: "NULL",
                  throng_server_state(server) == THRONG_SERVER_CONNECTING
                      ? " yet: no appliance has answered, so poll until one has"
                      : "");
    return entry ? entry->cls : NULL;
}
