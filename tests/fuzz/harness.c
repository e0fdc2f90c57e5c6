#include "tests/fuzz/harness.h"

#include <sodium.h>
#include <sys/prctl.h>

enum {
    MOST_STEPS = 200,
    MOST_ACTORS = 48,
};

static const char mark[4] = "\n--\n";
static const char *seed_directory;
static struct buffer seed;

/* libFuzzer ----------------------------------------------------------------------------------- */

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* In place of the system's randomness, which keys the hash of items: every run must be the same. */
static void fill_with_ones(void *bytes, size_t size)
{
    memset(bytes, 1, size);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static randombytes_implementation not_random = {.buf = fill_with_ones};
    randombytes_set_implementation(&not_random);
    /* Or clearing huge pages for each input's pools would take most of the time. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    if (*argc != 3 || strcmp((*argv)[1], "--write-seeds") != 0)
        return 0;
    seed_directory = (*argv)[2];
    target_write_seeds();
    exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader script = reader_of(data, size), rest = script;
    struct step step;
    for (int steps = 0; steps < MOST_STEPS && script_next(&rest, 1, &step); steps++)
        continue;
    script.end = rest.at;
    target_run(script);
    return 0;
}

/* The rig asserts with Criterion, whose runner is not here: this takes the place of its reports. */
void criterion_send_assert(struct criterion_assert_stats *stats)
{
    fprintf(stderr, "%s:%u: %s\n", stats->file, stats->line, stats->message);
    abort();
}

/* Scripts ------------------------------------------------------------------------------------- */

bool script_next(struct reader *script, unsigned verb_count, struct step *step)
{
    if (!reader_left(script))
        return false;
    step->verb = read_u8(script) % verb_count;
    const uint8_t *end = memmem(script->at, reader_left(script), mark, sizeof mark);
    step->bytes = (struct reader){.at = script->at, .end = end ? end : script->end};
    script->at = end ? end + sizeof mark : script->end;
    return true;
}

void seed_step(unsigned verb, const void *bytes, size_t size)
{
    uint8_t *at = buffer_reserve(&seed, 1 + size + sizeof mark);
    cr_assert_not_null(at);
    at = put_bytes(put_u8(at, (uint8_t)verb), bytes, size);
    buffer_advance(&seed, put_bytes(at, mark, sizeof mark));
}

void seed_byte_step(unsigned verb, uint8_t byte)
{
    seed_step(verb, &byte, 1);
}

struct reader seed_so_far(void)
{
    return reader_of(seed.data, seed.size);
}

void seed_save(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", seed_directory, name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(seed.data, 1, seed.size, file) != seed.size || fclose(file) != 0) {
        perror(path);
        exit(1);
    }
    buffer_free(&seed);
}

uint8_t *exact_copy(struct reader bytes)
{
    uint8_t *copy = malloc(reader_left(&bytes));
    cr_assert_not_null(copy);
    put_bytes(copy, bytes.at, reader_left(&bytes));
    return copy;
}

/* The rig ------------------------------------------------------------------------------------- */

struct rig_options small_rig(uint32_t shards)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = shards;
    options.capacity.connections = 3;
    options.capacity.actors = MOST_ACTORS;
    return options;
}

uint64_t wait_us(uint8_t length)
{
    return (length < 128 ? length : (length - 127) * UINT64_C(250)) * US_PER_MS;
}

void skip_time(struct rig *rig, uint8_t length)
{
    uint64_t then_us = rig->now.us + wait_us(length);
    rig->now.unix_s += then_us / US_PER_S - rig->now.us / US_PER_S;
    rig->now.us = then_us;
}

void pass_time(struct rig *rig, uint8_t length)
{
    skip_time(rig, length);
    rig_run_ms(rig, 2);
}

static uint64_t mix(uint64_t digest, uint64_t number)
{
    return (digest ^ number) * UINT64_C(0x100000001b3);
}

uint64_t world_digest(const struct world *world)
{
    struct world_status status = world_status(world);
    uint64_t digest = mix(mix(mix(status.frame, status.classes), status.actors), status.calls_out);
    digest = mix(mix(digest, status.connections), status.commits);
    for (uint64_t guid = 1; guid <= 4UL * MOST_ACTORS; guid++) {
        struct actor_info actor;
        if (!world_find_actor(world, guid, &actor))
            continue;
        digest = mix(mix(mix(mix(digest, guid), actor.owner), actor.owner_actor), actor.parent);
        for (size_t at = 0; at < actor.cls->state_size; at++)
            digest = mix(digest, actor.state[at]);
    }
    return digest;
}

/* Link packets -------------------------------------------------------------------------------- */

struct packet seal_payload(struct link *link, const void *key, struct reader payload)
{
    struct packet packet;
    size_t size = min_u64(reader_left(&payload), MAX_PAYLOAD_BYTES);
    put_bytes(packet.data + LINK_HEADER_BYTES, payload.at, size);
    packet.size = link_seal(link, key, packet.data, size);
    return packet;
}

void seed_payload(unsigned verb, const struct cipher *cipher, const void *key, const uint8_t *data,
                  size_t size)
{
    uint8_t packet[MAX_DATAGRAM_BYTES];
    struct reader payload = {0};
    put_bytes(packet, data, size);
    cr_assert(link_open(&(struct link){.cipher = cipher}, key, packet, size, &payload));
    seed_step(verb, payload.at, reader_left(&payload));
}
