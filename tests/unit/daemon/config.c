#include "control/daemon/config.h"

#include "control/daemon/file.h"
#include "control/daemon/setting_types.h"
#include "tests/unit/daemon/loading.h"

#define KEY_HEX "000102030405060708090a0b0c0d0e0f101112131415161718191A1B1C1D1E1F"
#define OTHER_KEY_HEX "fffefdfcfbfaf9f8f7f6f5f4f3f2f1f0efeeedecebeae9e8e7e6e5e4e3e2e1e0"

TestSuite(config, .fini = free_config);

Test(config, a_flag_overrides_the_file_wherever_it_stands)
{
    const char *file = file_of("dev: true\nshards: 2\ntick_hz: 20\nspin: true\ncpus: [3, '4']\n");
    ACCEPT("--tick-hz", "60", "--config", file, "--no-spin", "--max-actors=1e3");
    cr_expect(settings->model.tick_hz == 60 && !settings->spin);
    cr_expect(settings->capacity.shards == 2 && settings->capacity.actors == 1000);
    cr_expect(settings->cpus.count == 2 && settings->cpus.cpus[1] == 4);
    cr_expect_eq(settings->model.rate_bytes_per_s, model_defaults().rate_bytes_per_s);
}

Test(config, a_file_reads_the_same_however_it_was_typed)
{
    const char *const texts[] = {
        "dev: true\nshards: 2\ncpus: [0, 1]\nhttp_hosts: [a, b]\nsilence_s: 2.5\n",
        "\xef\xbb\xbf# für später\r\ndev: Yes  \r\n\r\nshards: '2' # 二\r\ncpus:\r\n- 0\r\n- "
        "\"1\"\r\n"
        "http_hosts: a, b\r\nsilence_s: \"2.50 \"",
        "---\n{\"dev\": true, \"shards\": 2.0, \"cpus\": \"0, 1\", \"http_hosts\": \"a,b\",\n"
        " \"silence_s\": 25e-1}\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ACCEPT("--config", file_of(texts[i]));
        cr_expect(settings->capacity.shards == 2 && settings->cpus.cpus[1] == 1);
        cr_expect_eq(settings->model.silence_s, 2.5);
        cr_expect_str_eq(settings->http_hosts, "a,b");
    }
    REFUSE("over the limit of 1048576 bytes", "--config", "/dev/zero");
}

static void expect_model_key(const char *name, const double *member, double value)
{
    char yaml[128];
    snprintf(yaml, sizeof yaml, "%s: %.17g", name, value);
    ACCEPT("--dev", "--config", file_of(yaml));
    cr_expect_eq(*member, value, "%s", name);
}

Test(config, every_constant_of_the_model_is_a_key)
{
#define X(name, value, low, high, meaning) expect_model_key(#name, &settings->model.name, high);
    MODEL_SETTINGS(X)
#undef X
}

Test(config, the_example_loads_and_finds_its_schema_beside_itself)
{
    const char *example = SOURCE_DIR "/docs/examples/throngd.yaml";
    ACCEPT("--config", example, "--key-file", file_of(KEY_HEX));
    cr_expect_eq(config.schema.class_count, 4);
    cr_expect_eq(config.realm.protocol_id, 0x5468726f6e670001);
}

Test(config, only_a_device_outside_dev_takes_hugepages)
{
    ACCEPT("--key-file", file_of(KEY_HEX), "--device", "net_null0", "--listen", "192.0.2.1:1");
    cr_expect(settings->hugepages);
    ACCEPT("--key-file", file_of(KEY_HEX), "--device", "net_null0", "--listen", "192.0.2.1:1",
           "--no-hugepages");
    cr_expect_not(settings->hugepages);
    ACCEPT("--dev", "--device", "net_null0", "--listen", "192.0.2.1:1");
    cr_expect_not(settings->hugepages);
    ACCEPT("--key-file", file_of(KEY_HEX));
    cr_expect_not(settings->hugepages);
}

Test(config, a_schema_sets_the_units_unless_a_setting_contradicts_it)
{
    const char *schema = file_of("units_per_metre: 100\nclasses: []");
    ACCEPT("--dev");
    cr_expect_eq(settings->model.units_per_metre, 1);
    ACCEPT("--dev", "--schema", schema);
    cr_expect_eq(settings->model.units_per_metre, 100);
    REFUSE("units_per_metre is set to 1, but", "--dev", "--schema", schema, "--units-per-metre=1");
}

Test(config, dev_makes_a_new_key_each_time_unless_it_is_given_one)
{
    ACCEPT("--dev");
    struct realm first = config.realm;
    ACCEPT("--dev");
    cr_expect_arr_neq(config.realm.key, first.key, KEY_BYTES);

    ACCEPT("--dev", "--key-file", file_of("\xef\xbb\xbf" KEY_HEX " \r\n"));
    for (int i = 0; i < KEY_BYTES; i++)
        cr_expect_eq(config.realm.key[i], i);
    REFUSE("a key is needed", "--check");
}

Test(config, a_key_file_holds_one_key_or_two)
{
    ACCEPT("--key-file", file_of(KEY_HEX "\n\n"));
    cr_expect_not(config.realm.has_second_key);
    ACCEPT("--key-file", file_of(KEY_HEX "\r\n\r\n" OTHER_KEY_HEX "\r\n"));
    cr_expect(config.realm.has_second_key);
    cr_expect_eq(config.realm.key[1], 1);
    cr_expect_eq(config.realm.second_key[1], 0xfe);

    REFUSE("one or two keys", "--key-file", file_of("\n"));
    REFUSE("one or two keys", "--key-file", file_of(KEY_HEX "\n" KEY_HEX "\n" KEY_HEX));
    REFUSE("line 1 is not a key", "--key-file", file_of(KEY_HEX OTHER_KEY_HEX));
    REFUSE("UTF-16", "--key-file",
           file_of_bytes("\xff\xfe"
                         "0\0",
                         4));
    REFUSE("line 2 is not a key", "--key-file", file_of(KEY_HEX "\nfffe"));
}

Test(config, a_key_in_the_wrong_place_is_never_quoted)
{
    const char *key = file_of(KEY_HEX), *long_key = file_of(KEY_HEX "20");
    const char *const cases[][3] = {
        {"--key-file", long_key, "64 hex digits"},
        {"--key-file", KEY_HEX, "not the key itself"},
        {"--key", KEY_HEX, "unknown flag '--key'"},
        {"--config", key, "takes keys and values"},
        {"--config", file_of("key_file: " KEY_HEX), "not the key itself"},
        {"--config", file_of("protocol_id: " KEY_HEX), "is not an unsigned"},
        {"--schema", key, "takes keys and values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REFUSE(cases[i][2], cases[i][0], cases[i][1]);
        cr_expect_null(strstr(error.message, "0405060708"), "%s", error.message);
    }
}

Test(config, a_key_among_the_flags_is_never_quoted)
{
    REFUSE("unexpected argument '****", "--dev", KEY_HEX);
    REFUSE("--protocol-id: '****", "--protocol-id", KEY_HEX);
}

Test(config, an_empty_list_is_none)
{
    ACCEPT("--dev", "--config", file_of("cpus: []\ngateway: []\nhttp_hosts: []\n"));
    cr_expect(!settings->cpus.count && !settings->station.gateways[0].family);
    cr_expect_null(settings->http_hosts);
}

Test(config, a_bad_flag_is_named)
{
    REFUSE("unknown flag '--key'; did you mean '--key-file'?", "--key", "throng.key");
    REFUSE("unknown flag '--lisen'; did you mean '--listen'?", "--lisen", "x");
    REFUSE("--shards needs a value", "--shards", "--dev");
    REFUSE("--shards: '0' is not from 1 to 128", "--shards", "0");
    REFUSE("--shards: '1.5' is not a whole number", "--shards", "1.5");
    REFUSE("--tick-hz: 'nan' is not a number", "--tick-hz", "nan");
    REFUSE("--protocol-id: '-1' is not an unsigned", "--protocol-id", "-1");
    REFUSE("--cpus: '' is not a whole number", "--cpus", "1,");
    REFUSE("--listen: 'localhost:1' is not an address", "--listen", "localhost:1");
    REFUSE("--no-spin takes no value", "--no-spin=1");
    REFUSE("unexpected argument 'game.yaml'", "game.yaml");
}

Test(config, a_bad_key_of_the_file_is_named_with_its_line)
{
    REFUSE(":2: unknown key 'tick-hz'; did you mean 'tick_hz'?", "--config",
           file_of("dev: on\ntick-hz: 1"));
    REFUSE(":1: unknown key 'check'", "--config", file_of("check: true"));
    REFUSE(":1: max_connections: '200000' is not from 1 to 131072", "--config",
           file_of("max_connections: 200000"));
    REFUSE(":1: shards takes a single value, not a list", "--config", file_of("shards: [1]"));
    REFUSE(":1: this throngd reads version 1", "--config", file_of("version: 2"));
}

Test(config, a_usual_mistake_is_told_what_would_be_right)
{
    REFUSE("'-c'; the nearest is '--config'", "-c", "throngd.yaml");
    REFUSE("'--peers'; the nearest is", "--peers");
    REFUSE("did you mean '--tick-hz'?", "--tick-rate", "20");
    REFUSE("did you mean 'rate_bytes_per_s'?", "--config", file_of("rate_kbps: 60"));
    REFUSE("did you mean 'max_connections'?", "--config", file_of("max_clients: 60"));
    REFUSE("it takes one of: alone, origin, edge", "--role", "master");
    REFUSE("with no unit after it", "--silence-s", "1500ms");
    REFUSE("with no unit after it", "--egress-share", "90 %");
    REFUSE("host names are not looked up", "--public", "game.example.com:40000");
    REFUSE(":2: 'egress_bits_per_s' is 0 or at least 50000, not 10", "--config",
           file_of("dev: on\negress_bits_per_s: 10"));
    REFUSE("for the kernel's 'eth0', use 'interface'", "--config",
           file_of("dev: on\ndevice: eth0\nlisten: 192.0.2.1:1"));
}

Test(config, takes_cpus_in_ranges_as_the_kernel_writes_them)
{
    ACCEPT("--dev", "--shards", "4", "--config", file_of("cpus: 2-4,9"));
    cr_expect_arr_eq(settings->cpus.cpus, ((uint32_t[]){2, 3, 4, 9}), 4 * sizeof(uint32_t));
    ACCEPT("--dev", "--shards", "128", "--cpus", "0-127");
    REFUSE("at most 128 shards", "--cpus", "0-127,200");
    REFUSE("the range 4-2 runs backwards", "--cpus", "4-2");
    REFUSE("'' is not a whole number", "--cpus", "4-");
}

Test(config, settings_that_do_not_go_together_are_refused)
{
    REFUSE("needs --public", "--dev", "--listen", "[::]:1");
    REFUSE("--public must be an address that clients reach", "--dev", "--public", "0.0.0.0:1");
    REFUSE("one CPU for each shard: it has 2, for 1", "--dev", "--cpus", "0,1");
    REFUSE("with a device, --listen", "--dev", "--device", "net_null0", "--listen", "10.0.0.1:0");
}

Test(config, takes_a_gateway_for_each_family_but_only_with_a_device)
{
    ACCEPT("--dev", "--device", "net_null0", "--listen", "[2001:db8::1]:1", "--also-listen",
           "192.0.2.1:1", "--gateway", "192.0.2.9,fe80::9");
    struct station_config station = settings_station(settings);
    cr_expect(station.gateways[0].family == ADDRESS_IPV4 && station.gateways[0].ip[3] == 9);
    cr_expect(station.gateways[1].family == ADDRESS_IPV6 && station.gateways[1].ip[15] == 9);

    REFUSE("'192.0.2.9:1' is not an address without a port", "--dev", "--gateway", "192.0.2.9:1");
    REFUSE("at most one address of each family", "--dev", "--gateway", "::2,::3,::4");
    REFUSE("--gateway needs --device", "--dev", "--gateway", "192.0.2.9");
    REFUSE("--vlan needs --device", "--dev", "--vlan", "5");
    REFUSE("--also-listen needs --device", "--dev", "--also-listen", "[2001:db8::1]:1");
}

Test(config, settings_of_the_file_that_do_not_go_together_are_refused_at_a_line)
{
    REFUSE(":2: 'device' needs 'listen'", "--config", file_of("dev: true\ndevice: net_null0\n"));
    REFUSE(":2: 'listen' [::]:1 needs 'public'", "--config", file_of("dev: on\nlisten: '[::]:1'"));
    REFUSE(":3: 'cpus' needs one CPU", "--config", file_of("dev: on\nshards: 3\ncpus: [0]"));
    REFUSE(":1: 'also_listen' needs 'device'", "--config", file_of("also_listen: 192.0.2.1:1"));
    REFUSE(":2: cannot read /no/such.key", "--config", file_of("\nkey_file: /no/such.key"));
    REFUSE(":1: cannot read /no/such.yaml", "--config", file_of("schema: /no/such.yaml"));
    REFUSE(":1: units_per_metre is set to 2", "--config", file_of("units_per_metre: 2"), "--schema",
           file_of("units_per_metre: 100\nclasses: []"));
    REFUSE("--vlan needs --device", "--config", file_of("vlan: 4"), "--vlan", "5");
}

static void expect_http(const char *expected)
{
    char text[ADDRESS_TEXT_BYTES];
    cr_expect_str_eq(settings->http.family ? address_format(&settings->http, text) : "off",
                     expected);
}

Test(config, http_is_on_loopback_unless_told_otherwise_and_off_under_dev)
{
    const char *const cases[][2] = {
        {"http: 8080", "127.0.0.1:8080"}, {"http: 0", "127.0.0.1:0"},
        {"http: '[::]:1'", "[::]:1"},     {"http: off", "off"},
        {"http: false", "off"},           {"", "127.0.0.1:9940"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ACCEPT("--config", file_of(cases[i][0]), "--key-file", file_of(KEY_HEX));
        expect_http(cases[i][1]);
    }
    ACCEPT("--dev");
    expect_http("off");
    ACCEPT("--dev", "--http", "9940", "--config", file_of("http_hosts: [a.example, b]"));
    expect_http("127.0.0.1:9940");
    cr_expect_str_eq(settings->http_hosts, "a.example,b");
    REFUSE("'65536' is not a port", "--http", "65536");
    REFUSE("'http://a' is not a name", "--http-hosts", "b,http://a");
}

Test(config, every_setting_that_reloads_can_be_copied)
{
    ACCEPT("--dev", "--schema", file_of("classes: []"), "--key-file", file_of(KEY_HEX), "--lan");
    for (const struct field *field = setting_fields; field->name; field++) {
        if (!(field->use & SETTING_RELOADS))
            continue;
        struct settings copy = {.model.client_ticks_per_s = 1, .model.egress_bits_per_s = 1};
        char *kept = NULL;
        setting_copy(field, settings, &copy, &kept);
        json_t *from = setting_value(field, settings), *to = setting_value(field, &copy);
        cr_expect(json_equal(from, to), "%s", field->name);
        json_decref(from);
        json_decref(to);
        free(kept);
    }
}

Test(config, the_reference_has_every_setting_and_says_whether_it_reloads)
{
    struct buffer page = {0};
    cr_assert(file_read(SOURCE_DIR "/docs/configuration.md", 1 << 20, &page, NULL));
    cr_assert(buffer_append(&page, "", 1));
    for (const struct field *field = setting_fields; field->name; field++) {
        if (!is_setting(field))
            continue;
        char start[NUMBER_WORD_BYTES], reloads[4];
        snprintf(start, sizeof start, "\n| `%s` |", field->name);
        const char *row = strstr((const char *)page.data, start);
        cr_assert(row && sscanf(row + strlen(start), "%*[^|]| %3s", reloads) == 1, "%s", start);
        cr_expect_str_eq(reloads, field->use & SETTING_RELOADS ? "yes" : "no", "%s", field->name);
    }
    buffer_free(&page);
}
