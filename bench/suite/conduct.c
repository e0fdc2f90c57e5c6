#include "bench/suite/conduct.h"

#include <stdlib.h>

#include "bench/host.h"
#include "bench/live/child.h"
#include "bench/suite/bars.h"
#include "bench/suite/search.h"
#include "bench/suite/trial.h"

enum {
    MOST_TRIES = 3,
    LONGEST_REPEATED_S = 60,
    QUICK_SEARCH_TRIES = 2,
    QUICK_DIVISOR = 100,
    QUICK_LEAST_CLIENTS = 4,
};

static uint32_t scaled(const struct sitting *sitting, uint32_t clients)
{
    return sitting->quick ? (uint32_t)max_u64(clients / QUICK_DIVISOR, QUICK_LEAST_CLIENTS)
                          : clients;
}

/* The clients of the next try, or 0 if there is to be none. */
static uint32_t plan_try(const struct sitting *sitting, const struct run *run, const json_t *tries)
{
    size_t made = json_array_size(tries);
    if (run_is_search(run))
        return made < (sitting->quick ? QUICK_SEARCH_TRIES : SEARCH_TRIES)
                   ? search_next(tries, scaled(sitting, search_seed(sitting->results)))
                   : 0;
    const json_t *last = json_array_get(tries, made - 1);
    /* Noise in the base of a ratio would flatter it, so a base gets all its tries. */
    bool again = !sitting->quick && made < MOST_TRIES &&
                 results_number(last, "seconds") <= LONGEST_REPEATED_S &&
                 (run_is_base(run) || bars_unmet(sitting->results, run, last));
    if (made && !again)
        return 0;
    return made           ? (uint32_t)results_number(last, "clients")
           : run->clients ? scaled(sitting, run->clients)
                          : search_twice(sitting->results);
}

bool conduct_run(struct sitting *sitting, const struct run *run, struct throng_error *error)
{
    char *label = host_format("[%zu/%zu]", ++sitting->number, sitting->total);
    json_t *tries = json_array(), *standard = results_best(sitting->results, "live-arena");
    if (run_is_search(run) && search_holds(standard))
        json_array_append(tries, standard);
    for (uint32_t clients; signals_are_quiet(NULL) && (clients = plan_try(sitting, run, tries));) {
        json_t *try = trial_run(run, clients, sitting->quick, label);
        sitting->failures += results_text(try, "failed") != NULL;
        json_array_append_new(tries, try);
    }
    free(label);
    bool whole = signals_are_quiet(error);
    if (whole)
        json_object_set_new(
            json_object_get(sitting->results, "runs"), run->name,
            json_pack("{ss sO}", "suite_started", sitting->started, "tries", tries));
    json_decref(tries);
    return whole;
}
