#include "tests/sim/cluster/postbag.h"

struct fleet *fleet;
struct node *origin;

static struct postbag bags[FLEET_NODES];

struct postbag *bag_of(const struct node *node)
{
    return &bags[node - fleet->nodes];
}

static uint8_t *put_filling(uint8_t *at, uint32_t number, size_t size)
{
    at = put_u32(put_u32(at, number), (uint32_t)size);
    for (size_t i = 0; i < size; i++)
        *at++ = (uint8_t)(number + i + (i >> 8));
    return at;
}

static uint32_t read_filling(struct reader fields)
{
    uint32_t number = read_u32(&fields), size = read_u32(&fields);
    bool is_whole = !fields.failed && size == reader_left(&fields);
    for (size_t i = 0; is_whole && i < size; i++)
        is_whole = fields.at[i] == (uint8_t)(number + i + (i >> 8));
    if (!is_whole)
        cr_assert_fail("number %u is not as it was written", number);
    return number;
}

void post_letter(const struct node *from, struct term *term, size_t size)
{
    uint8_t *at = term_begin_letter(term, FIRST_FRAME_LETTER, 8 + size);
    term_post(term, put_filling(at, ++bag_of(from)->posted[term_index(term)], size));
}

void publish_bulletin(size_t size)
{
    uint8_t *data = malloc(8 + size);
    assert(data);
    put_filling(data, ++bag_of(origin)->published, size);
    size_t half = size / 2;
    struct reader parts[] = {reader_of(data, half), reader_of(data, 0),
                             reader_of(data + half, 8 + size - half)};
    cluster_publish(origin->cluster, parts, COUNT_OF(parts));
    cluster_progress(origin->cluster)->frame = bag_of(origin)->published;
    free(data);
}

/* The office ---------------------------------------------------------------------------------- */

static void *open_bag(struct cluster *cluster)
{
    struct postbag *bag = bag_of(cluster_config(cluster)->context);
    *bag = (struct postbag){.cluster = cluster};
    return bag;
}

static void on_met(void *context, struct term *term, bool is_same_origin)
{
    struct postbag *bag = context;
    bag->meetings++;
    bag->reunions += is_same_origin;
    bag->posted[term_index(term)] = bag->read[term_index(term)] = bag->last_bulletin = 0;
    cluster_progress(bag->cluster)->is_serving = true;
}

static bool on_read(void *context, struct term *term, uint8_t type, struct reader fields)
{
    struct postbag *bag = context;
    if (type != FIRST_FRAME_LETTER)
        return false;
    uint32_t number = read_filling(fields), expected = ++bag->read[term_index(term)];
    if (number != expected)
        cr_assert_fail("letter %u came in place of %u", number, expected);
    return true;
}

static void on_parted(void *context, struct term *term)
{
    (void)term;
    ((struct postbag *)context)->partings++;
}

static void on_bulletin(void *context, struct reader bulletin, bool follows)
{
    struct postbag *bag = context;
    uint32_t number = read_filling(bulletin), last = bag->last_bulletin;
    bool is_next = last && number == last + 1;
    if (number <= last || follows != is_next || (last && bag->is_warned == is_next))
        cr_assert_fail("bulletin %u came after %u; follows: %d; warned: %d", number, last, follows,
                       bag->is_warned);
    bag->bulletins++;
    bag->is_warned = false;
    cluster_progress(bag->cluster)->frame = bag->last_bulletin = number;
}

static void on_missed(void *context)
{
    struct postbag *bag = context;
    bag->misses++;
    bag->is_warned = true;
}

/* The fleet ----------------------------------------------------------------------------------- */

void postbag_start_alone(uint64_t seed)
{
    static const struct office office = {
        open_bag, NULL, on_met, on_read, on_parted, on_bulletin, .missed = on_missed};
    struct rig_options options = rig_defaults();
    options.seed = seed;
    options.capacity.actors = 100;
    fleet = fleet_create(rig_create(options));
    fleet->office = &office;
    origin = fleet->nodes;
    node_start(origin);
}

void postbag_start(uint64_t seed, uint32_t edges)
{
    postbag_start_alone(seed);
    for (; edges; edges--)
        node_start(fleet_add(fleet, ROLE_EDGE));
    fleet_settle(fleet);
}

void postbag_stop(void)
{
    fleet_destroy(fleet);
}

struct term *term_up(const struct node *edge)
{
    return edge->cluster ? cluster_term_at(edge->cluster, 0) : NULL;
}

struct term *term_down(const struct node *edge)
{
    for (uint32_t i = 0; origin->cluster && i < FLEET_NODES; i++) {
        struct term *term = cluster_term_at(origin->cluster, i);
        if (term && strcmp(term_name(term), edge->name) == 0)
            return term;
    }
    return NULL;
}
