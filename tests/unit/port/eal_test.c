#include <sched.h>
#include <unistd.h>

#include "dataplane/port/eal.h"
#include "tests/criterion.h"
#include "tests/unit/port/helpers.h"

/* It does not work before Criterion's main header. */
#include <criterion/redirect.h>

static struct throng_error error;

static void redirect(void)
{
    cr_redirect_stdout();
    cr_redirect_stderr();
}

static void expect_nothing_printed(void)
{
    cr_assert_stdout_eq_str("");
    cr_assert_stderr_eq_str("");
}

static int note_cpus(void *cpus)
{
    return sched_getaffinity(0, sizeof(cpu_set_t), cpus);
}

static cpu_set_t cpus_of_lcore(uint32_t index)
{
    cpu_set_t cpus = {0};
    eal_launch(index, note_cpus, &cpus);
    eal_join(index);
    return cpus;
}

static cpu_set_t only(uint32_t cpu)
{
    cpu_set_t cpus = {0};
    CPU_SET(cpu, &cpus);
    return cpus;
}

static void expect_cpus(cpu_set_t actual, cpu_set_t expected)
{
    cr_assert(CPU_EQUAL(&actual, &expected));
}

TestSuite(eal, .init = redirect, .timeout = 120);

Test(eal, prints_nothing_and_makes_no_file)
{
    char directory[] = "/tmp/throng-eal-XXXXXX";
    cr_assert(mkdtemp(directory));
    setenv("RUNTIME_DIRECTORY", directory, true); /* the first place that EAL would take */
    bool started = eal_start(&(struct eal_options){.lcore_count = 1}, &error);
    cr_assert_eq(rmdir(directory), 0);
    cr_assert(started, "%s", error.message);
    cr_assert_str_eq(getenv("RUNTIME_DIRECTORY"), directory);
    eal_stop();
    expect_nothing_printed();
}

Test(eal, runs_many_lcores_inside_a_set_of_one_cpu)
{
    cpu_set_t one = only((uint32_t)sched_getcpu());
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    cr_assert(eal_start(&(struct eal_options){.lcore_count = 5}, &error), "%s", error.message);
    for (uint32_t index = 0; index < 5; index++)
        expect_cpus(cpus_of_lcore(index), one);
    eal_stop();
}

Test(eal, pins_lcores_and_keeps_the_caller_off_their_cpus)
{
    uint32_t cpu = (uint32_t)sched_getcpu();
    cpu_set_t rest;
    cpu_set_t own;
    note_cpus(&rest);
    if (CPU_COUNT(&rest) > 1)
        CPU_CLR(cpu, &rest);
    struct eal_options options = {.lcore_count = 2, .cpus = (uint32_t[]){cpu, cpu}};
    cr_assert(eal_start(&options, &error), "%s", error.message);
    expect_cpus(cpus_of_lcore(0), only(cpu));
    expect_cpus(cpus_of_lcore(1), only(cpu));
    note_cpus(&own);
    expect_cpus(own, rest);
    eal_stop();
}

Test(eal, refuses_a_cpu_that_is_not_there)
{
    struct eal_options options = {.lcore_count = 1, .cpus = (uint32_t[]){100000}};
    cr_assert_not(eal_start(&options, &error));
    ASSERT_MENTIONS(error, "CPU 100000");
}

Test(eal, refuses_more_lcores_than_dpdk_has)
{
    cr_assert_not(eal_start(&(struct eal_options){.lcore_count = 100000}, &error));
    cr_assert_eq(error.status, THRONG_LIMIT);
    ASSERT_MENTIONS(error, "at most");
}

Test(eal, names_a_device_that_no_driver_knows)
{
    cr_assert_not(eal_start(&(struct eal_options){.device = "net_nonesuch0,a=1"}, &error));
    ASSERT_MENTIONS(error, "'net_nonesuch0'");
    ASSERT_MENTIONS(error, "librte-net-");
    expect_nothing_printed();
}

Test(eal, gives_the_reason_of_a_driver_that_refuses_its_arguments)
{
    cr_assert_not(eal_start(&(struct eal_options){.device = "net_memif0,role=nonesuch"}, &error));
    ASSERT_MENTIONS(error, "Unknown role");
    expect_nothing_printed();
}

Test(eal, says_that_a_pci_device_is_absent)
{
    cr_assert_not(eal_start(&(struct eal_options){.device = "ffff:ff:1f.7"}, &error));
    ASSERT_MENTIONS(error, "'ffff:ff:1f.7': there is no such PCI device");
    expect_nothing_printed();
}

Test(eal, says_how_to_get_hugepages)
{
    if (eal_start(&(struct eal_options){.hugepages = true}, &error)) {
        eal_stop();
        cr_skip_test("this machine has hugepages");
    }
    ASSERT_MENTIONS(error, "vm.nr_hugepages");
    expect_nothing_printed();
}
