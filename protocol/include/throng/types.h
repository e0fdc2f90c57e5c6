/* What both SDKs share: errors, values, and the description of a class. */
#ifndef THRONG_TYPES_H
#define THRONG_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On Windows, define THRONG_DLL for a shorter path into the DLL. It works without, too. */
#if defined(_WIN32) && defined(THRONG_EXPORT)
#define THRONG_API __declspec(dllexport)
#elif defined(_WIN32) && defined(THRONG_DLL)
#define THRONG_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define THRONG_API __attribute__((visibility("default")))
#else
#define THRONG_API
#endif

/* The owner of an actor that nobody owns. No token may carry this client id. */
#define THRONG_NO_CLIENT UINT64_MAX

#define THRONG_MAX_LINKS 8   /* of owner actors, or of attachment */
#define THRONG_MAX_VIEWERS 4 /* of one client: a split screen */
#define THRONG_MAX_BANDS 4   /* of one class */

#define THRONG_MAX_INPUT_BYTES 240
#define THRONG_MAX_REFUSAL_BYTES 127
#define THRONG_TOKEN_BYTES 2048
#define THRONG_USER_DATA_BYTES 256
#define THRONG_MAX_DATAGRAM_BYTES 1200

enum throng_status {
    THRONG_OK,
    THRONG_INVALID,   /* an argument, a value or a message makes no sense */
    THRONG_NOT_FOUND, /* no such actor, class or property */
    THRONG_LIMIT,     /* past a stated limit */
    THRONG_CONFLICT,  /* contradicts what the appliance already has */
    THRONG_NO_MEMORY,
    THRONG_IO, /* a socket or a file failed, or the other end is gone */
};

/* A failure, with a sentence for a person. */
struct throng_error {
    enum throng_status status;
    char message[320];
};

/* A lower-case name, such as "not_found". */
THRONG_API const char *throng_status_name(enum throng_status status);

/* The library's version, such as "0.1.0". */
THRONG_API const char *throng_version(void);

/* Makes any options all zero, which is their default: `struct ... options = THRONG_DEFAULTS;` */
/* clang-format off */
#ifdef __cplusplus
#define THRONG_DEFAULTS {}
#else
#define THRONG_DEFAULTS {0}
#endif
/* clang-format on */

/*
 * How a game's headers lay out their structs. The inline functions pass it, so only a binding for
 * another language fills one in. Options and callbacks both grow at their ends: a later library
 * takes those that a game lacks as zero, and an earlier one refuses only those that are set.
 */
struct throng_abi {
    uint32_t spec_version; /* THRONG_SPEC_VERSION */
    uint32_t options_bytes, callbacks_bytes;
};

/* The layout of every other struct here. Those lie in arrays, and so cannot grow unnoticed. */
#define THRONG_SPEC_VERSION 1

/*
 * Where all of a client's or a server's memory comes from; without `resize`, from libc. With a size
 * of 0 it frees `block`, which is then never NULL. Else it is as realloc(): `block` may be NULL,
 * the result is aligned to 16 bytes, and NULL leaves `block` as it was. It must not call the
 * library.
 */
struct throng_allocator {
    void *(*resize)(void *user, void *block, size_t size);
    void *user;
};

enum throng_log_level {
    THRONG_LOG_ERROR,   /* the game misused the library, or something ended for good */
    THRONG_LOG_WARNING, /* something went wrong that may pass */
    THRONG_LOG_INFO,
};

/*
 * Gets rare events, each as one line of printable UTF-8 without a newline, which lasts until
 * `write` returns. It must not call the library. Without it, nothing is logged anywhere.
 */
struct throng_logger {
    void (*write)(void *user, enum throng_log_level level, const char *line);
    void *user;
};

/* Why a connection ended. The numbers travel on the wire. */
enum throng_disconnect_reason {
    THRONG_DISCONNECT_NONE = 0,
    THRONG_DISCONNECT_LEFT = 1, /* the client chose to */
    THRONG_DISCONNECT_TIMED_OUT = 2,
    THRONG_DISCONNECT_KICKED = 3,
    THRONG_DISCONNECT_REPLACED = 4, /* the same client id connected again */
    THRONG_DISCONNECT_SHUTDOWN = 5,
    THRONG_DISCONNECT_DENIED = 6, /* the appliance is full, or the token is spent */
    THRONG_DISCONNECT_NO_ANSWER = 7,
    THRONG_DISCONNECT_TOKEN_EXPIRED = 8,
    THRONG_DISCONNECT_INCOMPATIBLE = 9, /* no protocol version or cipher in common */
    THRONG_DISCONNECT_PROTOCOL_ERROR = 10,
    THRONG_DISCONNECT_NO_MEMORY = 11,
    THRONG_DISCONNECT_OVERFLOW = 12, /* more reliable calls waited for it than can be kept */
    THRONG_DISCONNECT_REFUSED = 13,  /* by the simulation, which says why in words */
    THRONG_DISCONNECT_DRAINED = 14,  /* the appliance is going out of service: try another */
    THRONG_DISCONNECT_CUT_OFF = 15,  /* it may have missed something: join again */
};

/* Why a client lost a replica. The numbers travel on the wire. */
enum throng_despawn_reason {
    THRONG_DESPAWN_DESTROYED = 0,
    THRONG_DESPAWN_IRRELEVANT = 1, /* it lives on, out of this client's range or rights */
    /* A client works these two out for itself. */
    THRONG_DESPAWN_TORN_OFF = 2, /* replication has ended, and the game may keep its copy */
    THRONG_DESPAWN_STALE = 3,    /* irrelevant, and map-placed: it stays in the level as it was */
};

/* Lower-case names, such as "timed_out". A number from a later version reads "unknown". */
THRONG_API const char *throng_disconnect_reason_name(enum throng_disconnect_reason reason);
THRONG_API const char *throng_despawn_reason_name(enum throng_despawn_reason reason);

/* Classes ------------------------------------------------------------------------------------- */

enum throng_type {
    THRONG_TYPE_BOOL,
    THRONG_TYPE_INT8,
    THRONG_TYPE_INT16,
    THRONG_TYPE_INT32,
    THRONG_TYPE_INT64,
    THRONG_TYPE_UINT8,
    THRONG_TYPE_UINT16,
    THRONG_TYPE_UINT32,
    THRONG_TYPE_UINT64,
    THRONG_TYPE_ENUM,
    THRONG_TYPE_FLOAT,
    THRONG_TYPE_DOUBLE,
    THRONG_TYPE_VEC3,
    THRONG_TYPE_NORMAL,
    THRONG_TYPE_ANGLE, /* in degrees */
    THRONG_TYPE_QUAT,
    THRONG_TYPE_STRING, /* UTF-8 */
    THRONG_TYPE_BYTES,
    THRONG_TYPE_ACTOR,
    THRONG_TYPE_ASSET, /* a path or a name, which travels to each client once */
    THRONG_TYPE_STRUCT,
    THRONG_TYPE_ARRAY,
    THRONG_TYPE_COLLECTION, /* items by key, which travel one by one; only as a property */
};

/* Who is sent a property, of those who hold its actor. */
enum throng_condition {
    THRONG_CONDITION_NONE,
    THRONG_CONDITION_OWNER_ONLY,
    THRONG_CONDITION_SKIP_OWNER,
    THRONG_CONDITION_SIMULATED_ONLY, /* see enum throng_proxy */
    THRONG_CONDITION_AUTONOMOUS_ONLY,
    THRONG_CONDITION_SIMULATED_OR_PHYSICS, /* all of them while THRONG_TRAIT_PHYSICS is set */
    THRONG_CONDITION_INITIAL_ONLY,         /* all, with its value at the actor's spawn */
    THRONG_CONDITION_INITIAL_OR_OWNER,     /* the same, but the owner has its current value */
    THRONG_CONDITION_CUSTOM,               /* all, while THRONG_TRAIT_CUSTOM is set */
    THRONG_CONDITION_GROUP_ONLY,           /* those in one of THRONG_TRAIT_SECRET_GROUPS */
    THRONG_CONDITION_NEVER,
};

/* A replica is autonomous for the owner of an actor with THRONG_TRAIT_AUTONOMOUS. */
enum throng_proxy {
    THRONG_PROXY_SIMULATED,
    THRONG_PROXY_AUTONOMOUS,
};

/*
 * What a simulation says of an actor besides its properties. Each starts as zero, none or false. A
 * link to an actor that is destroyed becomes none. Links are followed for THRONG_MAX_LINKS steps.
 */
enum throng_trait {
    THRONG_TRAIT_SPACE,  /* up to 2^32 - 1: only clients in the same space can hold it */
    THRONG_TRAIT_GROUPS, /* 64 bits: unless zero, only clients with one of them can hold it */
    THRONG_TRAIT_SECRET_GROUPS, /* 64 bits: for THRONG_CONDITION_GROUP_ONLY */
    THRONG_TRAIT_OWNER_ACTOR,   /* an actor: without a client of its own, it has that one's owner */
    THRONG_TRAIT_INSTIGATOR,    /* an actor: it is relevant to those who view from that one */
    THRONG_TRAIT_PARENT,        /* an actor that it is attached to, and is relevant with */
    THRONG_TRAIT_USES_OWNER_RELEVANCY, /* it is relevant with its owner actor, if it has one */
    THRONG_TRAIT_HIDDEN,               /* it is not relevant by distance */
    THRONG_TRAIT_CULL_DISTANCE,        /* in place of its class's; zero for that */
    THRONG_TRAIT_AUTONOMOUS,
    THRONG_TRAIT_PHYSICS,
    THRONG_TRAIT_CUSTOM,
};

/* What a simulation says of a client id, connected or not. Each starts as zero. */
enum throng_client_trait {
    THRONG_CLIENT_TRAIT_SPACE,
    THRONG_CLIENT_TRAIT_GROUPS,
    THRONG_CLIENT_TRAIT_RATE, /* its budget in bytes a second on the wire; zero for the default */
};

/* What a property means to Throng. A class has each role at most once. */
enum throng_role {
    THRONG_ROLE_NONE,
    THRONG_ROLE_LOCATION,   /* a vec3: where the actor is */
    THRONG_ROLE_FACING,     /* an angle: its yaw, when a client views from it */
    THRONG_ROLE_TELEPORTS,  /* a uint8: throng_server_teleport() counts in it */
    THRONG_ROLE_LAST_INPUT, /* a uint64 for the owner: throng_server_input_done() writes it */
};

enum throng_rpc_target {
    THRONG_RPC_SERVER,
    THRONG_RPC_OWNER,
    THRONG_RPC_MULTICAST,
};

/* A property, an RPC's argument, or a part of either. A field left zero takes its default. */
struct throng_property_spec {
    const char *name;
    enum throng_type type;
    enum throng_condition condition;
    enum throng_role role;
    double precision;   /* float, double, vec3: the step; zero keeps every bit */
    double min, max;    /* integers, and reals with a precision; both zero: the type's range */
    uint32_t bits;      /* angle (16), and each component of a normal (12) or a quat (12) */
    uint32_t max_bytes; /* string, bytes: required */
    const char *const *values; /* enum: its names, required */
    uint32_t value_count;
    uint32_t field_count;
    const struct throng_property_spec *fields;  /* struct: required */
    const struct throng_property_spec *element; /* array: required; collection: NULL for a set */
    const struct throng_property_spec *key;     /* collection: required. These two need no name */
    uint32_t count;                             /* array: its fixed length, or else */
    uint32_t max_count;                         /* array, collection: required */
};

struct throng_rpc_spec {
    const char *name;
    enum throng_rpc_target to;
    bool reliable;
    const struct throng_property_spec *args;
    uint32_t arg_count;
};

/* As relevant_timeout_s: close the channel as soon as the actor is out of range. */
#define THRONG_NO_TIMEOUT (-1.0)

/* From this far from a client's nearest viewer, an actor is sent to it at most so often. */
struct throng_band {
    double beyond;
    double update_hz;
};

/* A class. A number left zero takes the appliance's default, given here in brackets. */
struct throng_class_spec {
    const char *path;
    double update_hz;          /* [the tick rate] */
    double cull_distance;      /* [150 m] */
    double priority;           /* [1] */
    double relevant_timeout_s; /* [5] */
    bool always_relevant;
    bool only_relevant_to_owner;
    const struct throng_property_spec *properties;
    uint32_t property_count;
    const struct throng_rpc_spec *rpcs;
    uint32_t rpc_count;
    /* The path of a class whose properties and RPCs come first, and whose settings it inherits. */
    const char *extends;
    bool temporary;       /* its actors are sent to each client once, as they were spawned */
    bool adaptive;        /* the rate of an actor that does not change slides to `min_update_hz` */
    double min_update_hz; /* [2] */
    uint32_t nearest;     /* so many go first, and the rest in rotation */
    struct throng_band bands[THRONG_MAX_BANDS]; /* by rising distance; the unused are zero */
};

/* A checked class. It lives as long as the client or server that it came from. */
struct throng_class;

/* Its description, with all that it inherits. A property's number is its place in `properties`. */
THRONG_API const struct throng_class_spec *throng_class_describe(const struct throng_class *cls);

/* The number of the property with this name, or -1. */
THRONG_API int throng_class_find_property(const struct throng_class *cls, const char *name);

/* The same for an RPC, whose number is its place in `rpcs`. */
THRONG_API int throng_class_find_rpc(const struct throng_class *cls, const char *name);

/* Whether it has this path, or extends a class that has, in any number of steps. */
THRONG_API bool throng_class_is(const struct throng_class *cls, const char *path);

/* Whether the property is a collection, or did not fit one packet with those before it. */
THRONG_API bool throng_class_is_bulk(const struct throng_class *cls, int property);

/*
 * Binds by name the properties that a program was built with: writes the number of each, or -1 if
 * the class lacks it. One whose values are of another kind, at any depth, is THRONG_CONFLICT.
 */
THRONG_API enum throng_status throng_class_bind(const struct throng_class *cls,
                                                const struct throng_property_spec *expected,
                                                size_t count, int *numbers,
                                                struct throng_error *error);

/* Values -------------------------------------------------------------------------------------- */

enum throng_kind {
    THRONG_KIND_NONE,
    THRONG_KIND_BOOL,
    THRONG_KIND_INT,  /* signed integers and enums */
    THRONG_KIND_UINT, /* unsigned integers */
    THRONG_KIND_REAL, /* float, double, angle */
    THRONG_KIND_VEC3, /* vec3, normal */
    THRONG_KIND_QUAT, /* x, y, z, w */
    THRONG_KIND_STRING,
    THRONG_KIND_BYTES,
    THRONG_KIND_ACTOR, /* a NetGUID, or on the server also a handle; 0 is none */
    THRONG_KIND_ASSET, /* its NetGUID, which follows from its path; 0 is none */
    THRONG_KIND_LIST,  /* a struct's fields in order, or an array's elements */
};

/*
 * A property's value. A write may give either kind of integer for any number, and an enum's name or
 * an asset's path as a string. `span` borrows its bytes, and a string in it has no terminator.
 */
struct throng_value {
    enum throng_kind kind;
    union {
        double vector[4]; /* first, so that initialising it covers the union */
        bool boolean;
        int64_t integer;
        uint64_t natural;
        double real;
        struct {
            const char *data;
            size_t size;
        } span;
        uint64_t actor;
        uint64_t asset;
        struct {
            size_t count;
            const struct throng_value *items; /* borrowed; NULL in a list that was read */
            const void *shape, *stored;       /* the library's */
        } list;
    } as;
};

/* With memset() here, GCC would build each value in memory and stall on copying it. */
static inline struct throng_value throng_value_of_kind(enum throng_kind kind)
{
    struct throng_value value = {kind, {{0, 0, 0, 0}}};
    return value;
}

static inline struct throng_value throng_bool(bool boolean)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_BOOL);
    value.as.boolean = boolean;
    return value;
}

static inline struct throng_value throng_int(int64_t integer)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_INT);
    value.as.integer = integer;
    return value;
}

static inline struct throng_value throng_uint(uint64_t natural)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_UINT);
    value.as.natural = natural;
    return value;
}

static inline struct throng_value throng_real(double real)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_REAL);
    value.as.real = real;
    return value;
}

static inline struct throng_value throng_vec3(double x, double y, double z)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_VEC3);
    value.as.vector[0] = x;
    value.as.vector[1] = y;
    value.as.vector[2] = z;
    return value;
}

static inline struct throng_value throng_quat(double x, double y, double z, double w)
{
    struct throng_value value = throng_vec3(x, y, z);
    value.kind = THRONG_KIND_QUAT;
    value.as.vector[3] = w;
    return value;
}

static inline struct throng_value throng_bytes(const void *data, size_t size)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_BYTES);
    value.as.span.data = (const char *)data;
    value.as.span.size = size;
    return value;
}

static inline struct throng_value throng_string(const char *text)
{
    struct throng_value value = throng_bytes(text, text ? strlen(text) : 0);
    value.kind = text ? THRONG_KIND_STRING : THRONG_KIND_NONE;
    return value;
}

static inline struct throng_value throng_reference(uint64_t actor)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_ACTOR);
    value.as.actor = actor;
    return value;
}

static inline struct throng_value throng_list(const struct throng_value *items, size_t count)
{
    struct throng_value value = throng_value_of_kind(THRONG_KIND_LIST);
    value.as.list.count = count;
    value.as.list.items = items;
    return value;
}

/* One value of any list, or one of THRONG_KIND_NONE. It lasts as long as the list. */
THRONG_API struct throng_value throng_list_at(const struct throng_value *list, size_t index);

/* Its first `most` values, in one pass. Returns how many it wrote. */
THRONG_API size_t throng_list_unpack(const struct throng_value *list, struct throng_value *values,
                                     size_t most);

/* The NetGUID of an asset's path, the same in every world. That of "" is 0. */
THRONG_API uint64_t throng_asset_guid(const char *path);

/* One item of a collection. In a set, `value` is of THRONG_KIND_NONE. */
struct throng_item {
    struct throng_value key, value;
};

/* Levels -------------------------------------------------------------------------------------- */

struct throng_named_value {
    const char *name;
    struct throng_value value;
};

/* A map-placed actor. Its values are of core properties, and name no actor. */
struct throng_placement {
    const char *path; /* unique in its level */
    const char *class_path;
    const struct throng_named_value *values;
    uint32_t value_count;
};

/* Both ends must give the same placements and values, in the same order. */
struct throng_level_spec {
    const char *name;
    const struct throng_placement *placements;
    uint32_t placement_count;
};

#ifdef __cplusplus
}
#endif
#endif
