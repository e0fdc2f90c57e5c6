/* Equal hashes must mean equal states, so only values that are stored alike are hashed alike. */
#include <math.h>
#include <sodium.h>

#include "protocol/schema/level.h"

typedef crypto_hash_sha256_state digest;

static void hash_number(digest *hash, uint8_t tag, uint64_t number)
{
    uint8_t bytes[1 + sizeof number];
    put_u64(put_u8(bytes, tag), number);
    crypto_hash_sha256_update(hash, bytes, sizeof bytes);
}

static void hash_span(digest *hash, uint8_t tag, const char *data, size_t size)
{
    hash_number(hash, tag, size);
    crypto_hash_sha256_update(hash, (const uint8_t *)data, size);
}

static void hash_text(digest *hash, const char *text)
{
    hash_span(hash, 's', text, strlen(text));
}

static void hash_integer(digest *hash, int64_t integer)
{
    hash_number(hash, integer < 0 ? '-' : '+', (uint64_t)integer);
}

static void hash_real(digest *hash, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    if (fabs(real) <= 0x1p53 && real == floor(real) && bits != bit_at(63))
        hash_integer(hash, (int64_t)real);
    else
        hash_number(hash, 'r', isnan(real) ? UINT64_MAX : bits);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
static void hash_value(digest *hash, const struct throng_value *value)
{
    size_t reals = value->kind == THRONG_KIND_QUAT ? 4 : 3;
    switch (value->kind) {
    case THRONG_KIND_BOOL:
        return hash_number(hash, 'b', value->as.boolean);
    case THRONG_KIND_INT:
        return hash_integer(hash, value->as.integer);
    case THRONG_KIND_UINT:
        return hash_number(hash, '+', value->as.natural);
    case THRONG_KIND_REAL:
        return hash_real(hash, value->as.real);
    case THRONG_KIND_VEC3:
    case THRONG_KIND_QUAT:
        hash_number(hash, 'v', reals);
        for (size_t i = 0; i < reals; i++)
            hash_real(hash, value->as.vector[i]);
        return;
    case THRONG_KIND_STRING:
    case THRONG_KIND_BYTES:
        return hash_span(hash, value->kind == THRONG_KIND_STRING ? 's' : 'x', value->as.span.data,
                         value->as.span.size);
    case THRONG_KIND_LIST:
        hash_number(hash, 'l', value->as.list.count);
        for (size_t i = 0; i < value->as.list.count; i++)
            hash_value(hash, &value->as.list.items[i]);
        return;
    default:
        return hash_number(hash, 'g', value->as.asset);
    }
}

uint64_t level_hash(const struct throng_level_spec *spec)
{
    digest hash;
    crypto_hash_sha256_init(&hash);
    for (uint32_t i = 0; i < spec->placement_count; i++) {
        const struct throng_placement *placement = &spec->placements[i];
        hash_number(&hash, 'p', placement->value_count);
        hash_text(&hash, placement->path);
        hash_text(&hash, placement->class_path);
        for (uint32_t k = 0; k < placement->value_count; k++) {
            hash_text(&hash, placement->values[k].name);
            hash_value(&hash, &placement->values[k].value);
        }
    }
    uint8_t sum[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_final(&hash, sum);
    return load_uint(sum, sizeof(uint64_t));
}
