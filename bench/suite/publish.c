#include "bench/suite/publish.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/host.h"
#include "bench/suite/bars.h"
#include "bench/suite/blocks.h"
#include "bench/suite/plots.h"

static void write_results(FILE *out, const json_t *results)
{
    json_dumpf(results, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputc('\n', out);
}

struct product {
    const char *name;
    void (*write)(FILE *out, const json_t *results); /* NULL for a page */
};

static const struct product products[] = {
    {RESULTS_FILE, write_results},
    {"cost.svg", plot_cost},
    {"clients.svg", plot_clients},
    {"latency.svg", plot_latency},
};

static bool fill_page(FILE *out, const char *path, const json_t *results,
                      struct throng_error *error)
{
    FILE *page = fopen(path, "re");
    if (!page)
        return FAIL(error, THRONG_IO, "cannot read %s, which " PAGES_FILE " lists: %s", path,
                    strerror(errno));
    bool good = blocks_fill(out, page, results, error) || FAIL_WITHIN(error, "%s", path);
    fclose(page);
    return good;
}

/* Through another name, so that a full disk cannot spoil what was there. */
static bool write_product(const char *dir, const struct product *product, const json_t *results,
                          bool is_kept, struct throng_error *error)
{
    char *path = host_format("%s/%s", dir, product->name), *draft = host_format("%s.new", path);
    FILE *out = fopen(draft, "we");
    bool made = true, written = out;
    if (out) {
        if (product->write)
            product->write(out, results);
        else
            made = fill_page(out, path, results, error);
        written = !ferror(out);
        written = fclose(out) == 0 && written && (!made || !is_kept || rename(draft, path) == 0);
    }
    if (made && !written)
        error_set(error, THRONG_IO, "cannot write %s: %s", path, strerror(errno));
    unlink(draft);
    free(path);
    free(draft);
    return made && written;
}

static bool write_pages(const char *dir, const json_t *results, bool are_kept,
                        struct throng_error *error)
{
    char *path = host_format("%s/" PAGES_FILE, dir), *line = NULL;
    FILE *list = fopen(path, "re");
    bool good = list || errno == ENOENT ||
                FAIL(error, THRONG_IO, "cannot read %s: %s", path, strerror(errno));
    for (size_t capacity; good && list && getline(&line, &capacity, list) > 0;) {
        line[strcspn(line, "\r\n")] = '\0';
        good =
            !*line || write_product(dir, &(struct product){.name = line}, results, are_kept, error);
    }
    if (list)
        fclose(list);
    free(line);
    free(path);
    return good;
}

bool publish_has_pages(const char *dir)
{
    char *path = host_format("%s/" PAGES_FILE, dir);
    bool has = access(path, F_OK) == 0;
    free(path);
    return has;
}

bool publish_check(const char *dir, const json_t *results, struct throng_error *error)
{
    return write_pages(dir, results, false, error);
}

bool publish(const char *dir, json_t *results, struct throng_error *error)
{
    bars_conclude(results);
    for (size_t i = 0; i < COUNT_OF(products); i++)
        if (!write_product(dir, &products[i], results, true, error))
            return false;
    return write_pages(dir, results, true, error);
}
