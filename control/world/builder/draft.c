#include "control/world/builder/draft.h"

enum {
    DEEP_FRAMES = 300 /* deep briefs are made for so long after a shard last had use for them */
};

/* What every table begins as, so that a reader never meets a null pointer. */
static const union {
    struct brief briefs[PAGE_ENTRIES];
    struct entry entries[PAGE_ENTRIES];
    struct view views[PAGE_ENTRIES];
    struct stir stirs[PAGE_ENTRIES];
    struct spots *cells[PAGE_ENTRIES];
    struct call *calls[PAGE_ENTRIES];
    struct actor_list *lists[PAGE_ENTRIES];
    struct asset *assets[PAGE_ENTRIES];
} empty_page;
static const struct branch empty_branch = {.pages = {[0 ... BRANCH_PAGES - 1] = &empty_page}};
static const struct table empty_table = {.branches = {[0 ... TABLE_BRANCHES - 1] = &empty_branch}};

void draft_init(struct draft *draft, struct heap *heap, uint64_t world_id,
                const struct world_config *config)
{
    struct snapshot *first = heap_alloc(heap, sizeof *first);
    *first = (struct snapshot){
        .frame = config->first_frame,
        .world_id = world_id,
        .briefs = empty_table,
        .deep_since = UINT64_MAX,
        .deep_briefs = empty_table,
        .stirs = empty_table,
        .entries = empty_table,
        .calls = empty_table,
        .dependants = empty_table,
        .views = empty_table,
        .resting_cells = empty_table,
        .assets = empty_table,
    };
    *draft = (struct draft){.heap = heap, .published = first};
    config->hooks.publish(config->hooks.context, first);
}

static void *replace(struct draft *draft, const void *old, size_t size)
{
    if (old != &empty_page && old != &empty_branch)
        heap_retire(draft->heap, old, size);
    return memcpy(heap_alloc(draft->heap, size), old, size);
}

void draft_begin(struct draft *draft, uint64_t frame)
{
    assert(frame > draft->published->frame);
    heap_collect(draft->heap);
    draft->next = replace(draft, draft->published, sizeof *draft->next);
    draft->next->frame = frame;
    draft->open.number = UINT32_MAX;
    bool is_deep = draft->deep_wanted && frame <= draft->deep_wanted + DEEP_FRAMES;
    draft->next->deep_since = is_deep ? min_u64(draft->next->deep_since, frame - 1) : UINT64_MAX;
}

void draft_publish(struct draft *draft, const struct world_hooks *hooks)
{
    draft->published = draft->next;
    draft->next = NULL;
    hooks->publish(hooks->context, draft->published);

    struct garbage *garbage = heap_take_garbage(draft->heap);
    *garbage = (struct garbage){.call_end = draft->published->call_end};
    *(draft->held ? &draft->last_held->next : &draft->held) = garbage;
    draft->last_held = garbage;
    draft_pass_calls(draft, draft->calls_passed, hooks);
}

void draft_pass_calls(struct draft *draft, uint64_t number, const struct world_hooks *hooks)
{
    draft->calls_passed = number;
    while (draft->held && draft->held->call_end <= number) {
        struct garbage *garbage = draft->held;
        draft->held = garbage->next;
        hooks->retire(hooks->context, garbage);
    }
}

/* A branch or a page is the draft's own as soon as it is not the published one. */
static inline void *edit_page(struct draft *draft, struct table *table,
                              const struct table *published, uint32_t index, size_t page_size)
{
    uint32_t page = index / PAGE_ENTRIES % BRANCH_PAGES;
    const struct branch **branch = &table->branches[index / PAGE_ENTRIES / BRANCH_PAGES];
    const struct branch *shared = published->branches[branch - table->branches];

    if (UNLIKELY(*branch == shared))
        *branch = replace(draft, shared, sizeof *shared);
    struct branch *own = (struct branch *)*branch;
    if (UNLIKELY(own->pages[page] == shared->pages[page]))
        own->pages[page] = replace(draft, shared->pages[page], page_size);
    return (void *)own->pages[page];
}

void draft_turn_pages(struct draft *draft, uint32_t actor)
{
    struct snapshot *next = draft->next;
    const struct snapshot *published = draft->published;
    draft->open = (struct open_pages){
        actor / PAGE_ENTRIES,
        edit_page(draft, &next->entries, &published->entries, actor, sizeof empty_page.entries),
        .briefs =
            edit_page(draft, &next->briefs, &published->briefs, actor, sizeof empty_page.briefs),
    };
    if (next->deep_since != UINT64_MAX)
        draft->open.deep_briefs = edit_page(draft, &next->deep_briefs, &published->deep_briefs,
                                            actor, sizeof empty_page.briefs);
}

struct view *draft_view(struct draft *draft, uint32_t view)
{
    struct view *page = edit_page(draft, &draft->next->views, &draft->published->views, view,
                                  sizeof empty_page.views);
    return &page[view % PAGE_ENTRIES];
}

const struct actor_list **draft_dependants(struct draft *draft, uint32_t actor)
{
    const struct actor_list **page =
        edit_page(draft, &draft->next->dependants, &draft->published->dependants, actor,
                  sizeof empty_page.lists);
    return &page[actor % PAGE_ENTRIES];
}

struct call *draft_add_call(struct draft *draft, size_t size)
{
    uint32_t index = draft->next->call_end++ % TABLE_ENTRIES;
    struct call **page = edit_page(draft, &draft->next->calls, &draft->published->calls, index,
                                   sizeof empty_page.calls);
    struct call *call = page[index % PAGE_ENTRIES] = heap_alloc(draft->heap, size);
    heap_retire(draft->heap, call, size); /* this frame's garbage waits for its calls */
    return call;
}

void draft_add_stir(struct draft *draft, struct stir stir)
{
    uint32_t index = draft->next->stir_end++ % STIR_RING;
    struct stir *page = edit_page(draft, &draft->next->stirs, &draft->published->stirs, index,
                                  sizeof empty_page.stirs);
    page[index % PAGE_ENTRIES] = stir;
}

void draft_add_asset(struct draft *draft, const struct asset *asset)
{
    uint32_t place = snapshot_asset_place(draft->next, asset->guid);
    const struct asset **page = edit_page(draft, &draft->next->assets, &draft->published->assets,
                                          place, sizeof empty_page.assets);
    page[place % PAGE_ENTRIES] = asset;
}

struct spots **draft_cell(struct draft *draft, uint32_t cell)
{
    struct spots **page =
        edit_page(draft, &draft->next->resting_cells, &draft->published->resting_cells, cell,
                  sizeof empty_page.cells);
    return &page[cell % PAGE_ENTRIES];
}

void *draft_own(struct draft *draft, const void *block, size_t size, uint64_t *written)
{
    if (*written == draft->next->frame)
        return (void *)block;
    *written = draft->next->frame;
    return block ? replace(draft, block, size) : memset(heap_alloc(draft->heap, size), 0, size);
}

void draft_drop(struct draft *draft, const void *block, size_t size, uint64_t made_in)
{
    if (made_in == draft->next->frame)
        heap_free(draft->heap, (void *)block, size);
    else
        heap_retire(draft->heap, block, size);
}
