#include "protocol/base/random.h"
#include "tests/unit/daemon/loading.h"

#define ORIGIN "--dev", "--role=origin", "--nats=nats://192.0.2.1:1"

TestSuite(cluster_settings, .fini = free_config);

Test(cluster_settings, a_role_needs_nats_and_an_edge_a_name_and_nothing_else_goes_without_a_role)
{
    ACCEPT(ORIGIN);
    cr_expect_str_eq(settings->name, "origin");
    REFUSE("--role needs --nats", "--dev", "--role=origin");
    REFUSE("--role edge needs --name", ORIGIN, "--role=edge");
    REFUSE("'a.b' is not 1 to 64 letters", ORIGIN, "--name=a.b");
    REFUSE("'>' is not 1 to 64 letters", ORIGIN, "--cluster-name=>");
    REFUSE("simulations connect to the origin", ORIGIN, "--role=edge", "--name=e",
           "--feed-listen=127.0.0.1:1");
    REFUSE("--nats needs --role", "--dev", "--nats=nats://192.0.2.1:1");
    REFUSE(":2: 'name' needs 'role'", "--config", file_of("dev: true\nname: e1\n"));
}

Test(cluster_settings, urls_have_a_scheme_and_a_host)
{
    struct nats_server servers[MOST_NATS_SERVERS];
    ACCEPT("--config", file_of("dev: true\nrole: origin\nnats: [nats://a.test, 'tls://[::1]:7']"));
    cr_assert_eq(nats_read_urls(settings->nats.urls, servers, NULL), 2);
    cr_expect_str_eq(servers[0].url, "nats://a.test:4222");
    cr_expect_str_eq(servers[1].host, "::1");
    cr_expect(!servers[0].wants_tls && servers[1].wants_tls && servers[1].port == 7);

    const char *const bad[] = {"",           "a:1",        "http://a",    "nats://",
                               "nats://:1",  "nats://a:",  "nats://a:0",  "nats://a:65536",
                               "nats://a/b", "nats://a b", "nats://[::1", "nats://::1",
                               "nats://a:-1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        REFUSE("URL 1 is not of the form", ORIGIN, "--nats", bad[i]);
    REFUSE("URL 2 is not of the form", ORIGIN, "--nats=nats://a,");
    REFUSE("at most 16 URLs", "--config",
           file_repeating("nats:\n", "- nats://host", "\n", MOST_NATS_SERVERS + 1));
}

Test(cluster_settings, a_damaged_url_is_refused_or_reads_back_the_same)
{
    struct nats_server servers[MOST_NATS_SERVERS], again[MOST_NATS_SERVERS];
    struct random random = random_from_number(1);
    unsigned accepted = 0;
    for (unsigned i = 0; i < 5000; i++) {
        char text[] = "nats://a-1.test:4222,tls://[2001:db8::1]:7,nats://b";
        for (uint64_t edits = 1 + random_u64(&random) % 3; edits; edits--)
            text[random_u64(&random) % (sizeof text - 1)] =
                "[]:,/@0a\xff"[random_u64(&random) % 10];
        for (uint32_t count = nats_read_urls(text, servers, NULL); count--; accepted++)
            if (nats_read_urls(servers[count].url, again, NULL) != 1 ||
                strcmp(again->host, servers[count].host) != 0 || again->port != servers[count].port)
                cr_assert_fail("%s", text);
    }
    cr_expect_gt(accepted, 0);
}

Test(cluster_settings, no_message_shows_a_secret_that_is_in_the_wrong_place)
{
#define REFUSE_QUIETLY(part, ...) \
    REFUSE(part, __VA_ARGS__);    \
    cr_expect_not(strstr(error.message, "hunter2"), "%s", error.message)

    REFUSE_QUIETLY("may hold no user", ORIGIN, "--nats=nats://me:hunter2@a");
    REFUSE_QUIETLY("may hold no user", "--config", file_of("nats: nats://me:x,hunter2@a"));
    REFUSE_QUIETLY("unexpected argument", ORIGIN, "nats://me:hunter2@a");
    REFUSE_QUIETLY("--nats-token-file must name a file", ORIGIN, "--nats-token-file=hunter2");
    REFUSE_QUIETLY("one line of text", ORIGIN, "--nats-token-file", file_of("hunter2\nmore\n"));
    REFUSE_QUIETLY("has no USER JWT", ORIGIN, "--nats-credentials-file", file_of("hunter2"));
}

Test(cluster_settings, credentials_are_of_one_kind_and_whole_and_private)
{
    char secret[NATS_SECRET_BYTES];
    const char *file = file_of("\xef\xbb\xbf"
                               "a b\r\n \r\n");
    ACCEPT(ORIGIN, "--nats-user=me", "--nats-password-file", file);
    cr_assert(nats_read_secret(file, "", secret, NULL));
    cr_expect_str_eq(secret, "a b");
    REFUSE("go together", ORIGIN, "--nats-user=me");
    REFUSE("go together", ORIGIN, "--nats-tls-key-file", file);
    REFUSE("only one of", ORIGIN, "--nats-token-file", file, "--nats-credentials-file", file);
    REFUSE("has no CERTIFICATE", ORIGIN, "--nats-tls-ca-file", file);
    cr_assert_eq(chmod(file, 0644), 0);
    REFUSE("chmod o-rw", ORIGIN, "--nats-token-file", file);
    REFUSE("one line of text", ORIGIN, "--nats-token-file", file_of("\n"));
    REFUSE("one line of text", ORIGIN, "--nats-token-file", file_of_bytes("a\0b", 3));
    REFUSE("has a passphrase", ORIGIN, "--nats-tls-cert-file",
           file_of("-----BEGIN CERTIFICATE-----"), "--nats-tls-key-file",
           file_of("-----BEGIN ENCRYPTED PRIVATE KEY-----"));
}
