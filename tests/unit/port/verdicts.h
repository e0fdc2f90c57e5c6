/* Reading the verdicts of `port test`. */
#pragma once

#include "control/admin/ports/check.h"
#include "tests/criterion.h"

/* `part` is of the finding. */
static inline void expect_verdict(const struct evidence *evidence, const char *name,
                                  const char *verdict, const char *part)
{
    json_t *checks = check_port(evidence);
    const char *its_name = "", *its_verdict = "", *finding = "";
    for (size_t i = 0; i < json_array_size(checks) && strcmp(its_name, name) != 0; i++)
        json_unpack(json_array_get(checks, i), "{ss ss ss}", "check", &its_name, "verdict",
                    &its_verdict, "finding", &finding);
    cr_expect(!strcmp(its_name, name) && !strcmp(its_verdict, verdict) && strstr(finding, part),
              "expected %s: %s: %s; got %s: %s: %s", name, verdict, part, its_name, its_verdict,
              finding);
    json_decref(checks);
}
