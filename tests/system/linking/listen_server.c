/* A game that links both static libraries, and has names of its own that they use inside. */
#include <stdio.h>

#include <throng/client.h>
#include <throng/server.h>

int map_get, bulk_set, calls_run;

int main(void)
{
    struct throng_error error;
    struct throng_server *server = throng_server_create(NULL, &error);
    if (!server)
        return 1;
    struct throng_property_spec health = {.name = "health", .type = THRONG_TYPE_UINT8};
    struct throng_class_spec spec = {.path = "/Crate", .properties = &health, .property_count = 1};
    const struct throng_class *cls = throng_server_add_class(server, &spec);
    puts(cls ? throng_class_describe(cls)->path : throng_server_error(server));
    throng_server_destroy(server);

    if (throng_client_create("no token", 8, NULL, &error))
        return 1;
    puts(error.message);
    return 0;
}
