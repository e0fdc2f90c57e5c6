/* Part of <throng/server.h>: binding a game's struct, so that commits find the changes. */
#ifndef THRONG_SERVER_BINDING_H
#define THRONG_SERVER_BINDING_H

#include <throng/server/options.h>

#ifdef __cplusplus
extern "C" {
#endif

enum throng_c_type {
    THRONG_C_BOOL,
    THRONG_C_INT,    /* signed, of 1, 2, 4 or 8 bytes; also a C enum */
    THRONG_C_UINT,   /* the same, unsigned; a uint64_t may be a handle or an asset's NetGUID */
    THRONG_C_FLOAT,  /* one, or three or four in a row for a vec3, a normal or a quat */
    THRONG_C_DOUBLE, /* the same */
    THRONG_C_CHARS,  /* an array: bytes, or up to any NUL a string or an asset's path */
    THRONG_C_STRUCT, /* `parts` has a member for each field */
    THRONG_C_ARRAY,  /* `parts` has one, the element, at offset 0 */
};

/* Where a property, or a part of one, lies in the game's memory. */
struct throng_member {
    const char *name; /* of the property or the field */
    enum throng_c_type type;
    size_t offset, size; /* within what holds it */
    const struct throng_member *parts;
    size_t part_count;
    /* For chars or an array: an integer beside it that says how many are in use. NULL: all are. */
    const struct throng_member *length;
};

/* The first four fields, for a member named as its property: {THRONG_MEMBER(...), .parts = ...}. */
#define THRONG_MEMBER(holder, member, c_type)                              \
    .name = #member, .type = (c_type), .offset = offsetof(holder, member), \
    .size = sizeof(((holder *)0)->member)

/* A checked table of members. It lives as long as the server. */
struct throng_binding;

/* For any of a class's properties but collections. It copies the table. NULL when it fails. */
THRONG_API const struct throng_binding *
throng_server_add_binding(struct throng_server *server, const struct throng_class *cls,
                          const struct throng_member *members, size_t count);

/*
 * The next commit writes every member of `object`, and each later one those that have changed. The
 * handle of an actor that is gone is written as none. The actor is of the binding's class, or of
 * one that extends it. `object` must last until the actor ends or is bound anew.
 *
 * A member that is no value of its property is left out, and the property stays as it was. The
 * commit is made all the same, but fails with that write's status and a message that names the
 * first such member, as does each commit until it is mended. A tear-off and a hand-over read the
 * struct too, and are not made if it has one.
 */
THRONG_API enum throng_status throng_server_bind(struct throng_server *server, throng_actor actor,
                                                 const struct throng_binding *binding,
                                                 const void *object);

/*
 * For an actor that has its values already, as one that was taken up: sets each member of `object`
 * from those, and binds it. Commits write only what changes after that. If a value does not fit its
 * member it fails with THRONG_LIMIT, though it may have set others.
 */
THRONG_API enum throng_status throng_server_rebind(struct throng_server *server, throng_actor actor,
                                                   const struct throng_binding *binding,
                                                   void *object);

/* Its struct is not read again. */
THRONG_API enum throng_status throng_server_unbind(struct throng_server *server,
                                                   throng_actor actor);

#ifdef __cplusplus
}
#endif
#endif
