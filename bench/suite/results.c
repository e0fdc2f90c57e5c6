#include "bench/suite/results.h"

json_t *results_create(json_t *hardware, bool quick)
{
    return json_pack("{si ss ss so s{}}", "version", RESULTS_VERSION, "throng", THRONG_VERSION,
                     "scale", quick ? "quick" : "full", "hardware", hardware, "runs");
}

json_t *results_load(const char *path, struct throng_error *error)
{
    json_error_t syntax;
    json_t *results = json_load_file(path, 0, &syntax);
    if (!results)
        error_set(error, THRONG_INVALID, "cannot read the results in %s: %s", path, syntax.text);
    else if (results_number(results, "version") != RESULTS_VERSION ||
             !json_is_object(json_object_get(results, "runs")))
        error_set(error, THRONG_INVALID, "%s does not hold a suite's results of version %d", path,
                  RESULTS_VERSION);
    else
        return results;
    json_decref(results);
    return NULL;
}

static json_t *find(const json_t *object, const char *path)
{
    size_t length = strcspn(path, ".");
    json_t *found = json_object_getn(object, path, length);
    while (path[length]) {
        path += length + 1;
        length = strcspn(path, ".");
        found = json_object_getn(found, path, length);
    }
    return found;
}

bool results_can_merge(const json_t *old, const json_t *fresh, struct throng_error *error)
{
    static const char *const keys[] = {"scale", "throng", "hardware.cpu", "hardware.cpus"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_equal(find(old, keys[i]), find(fresh, keys[i])))
            return FAIL(error, THRONG_CONFLICT,
                        "the earlier results differ in '%s': give --out another directory",
                        keys[i]);
    return true;
}

double results_number(const json_t *object, const char *path)
{
    const json_t *found = find(object, path);
    return json_is_number(found) ? json_number_value(found) : NAN;
}

const char *results_text(const json_t *object, const char *path)
{
    return json_string_value(find(object, path));
}

json_t *results_entry(const json_t *results, const char *name)
{
    return json_object_get(json_object_get(results, "runs"), name);
}

json_t *results_tries(const json_t *results, const char *name)
{
    return json_object_get(results_entry(results, name), "tries");
}

json_t *results_best(const json_t *results, const char *name)
{
    const json_t *best = json_object_get(results_entry(results, name), "best");
    return json_is_integer(best)
               ? json_array_get(results_tries(results, name), (size_t)json_integer_value(best))
               : NULL;
}

double try_figure(const json_t *try, const char *path)
{
    return results_number(json_object_get(try, "report"), path);
}

const char *try_trouble(const json_t *try)
{
    return results_text(try, "failed") ?: results_text(try, "skipped");
}
