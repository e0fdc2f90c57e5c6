// Calls each function in functions.inc with zero for every argument, and then again with a real
// server, client, class and actor in their places. None may crash. linking.sh builds it.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <throng/server.h>
#include <throng/token.h>
#include <throng/typed.h>

template <class Type> static Type given{};

template <class Result, class... Args>
static void call(const char *name, Result (*function)(Args...))
{
    std::fprintf(stderr, "%s\n", name);
    if (!given<throng_server *> || !std::strstr(name, "destroy"))
        function(given<Args>...);
}

static void call_all()
{
#define CALL(function) call(#function, function);
#include "functions.inc"
}

int main()
{
    call_all();

    uint8_t key[THRONG_KEY_BYTES] = {1}, token[THRONG_TOKEN_BYTES];
    const char *address = "127.0.0.1:1"; // nothing is sent, since no socket is polled
    throng_token_options order = THRONG_DEFAULTS;
    order.key = key;
    order.addresses = &address;
    order.address_count = 1;
    throng_token_create(&order, token, nullptr);
    throng_property_spec health = THRONG_DEFAULTS;
    health.name = "health";
    throng_class_spec spec = THRONG_DEFAULTS;
    spec.path = "/Crate";
    spec.properties = &health;
    spec.property_count = 1;

    throng_client *client = throng_client_create(token, sizeof token, nullptr, nullptr);
    throng_server *server = throng_server_create(nullptr, nullptr);
    given<const throng_client *> = given<throng_client *> = client;
    given<const throng_server *> = given<throng_server *> = server;
    given<const throng_class *> = throng_server_add_class(server, &spec);
    call_all();

    // A size_t is a uint64_t too, so this also gives huge sizes with NULL.
    given<throng_actor> = throng_server_spawn(server, given<const throng_class *>, 1);
    call_all();
    std::_Exit(client && given<throng_actor> ? 0 : 1);
}
