/* The daemon's half of `capture`: a request without a cursor starts one, and the rest read it. */
#include "control/admin/answer.h"
#include "control/admin/json.h"
#include "control/admin/ports/capture.h"
#include "control/admin/ports/terms.h"

enum {
    PAGE_WAIT_US = 100 * US_PER_MS
};

static const char *const ENDS[] = {
    [CAPTURE_AT_PACKETS] = "packets",
    [CAPTURE_AT_BYTES] = "bytes",
    [CAPTURE_AT_SECONDS] = "seconds",
    [CAPTURE_STOPPED] = "signal",
};

static json_t *start(struct appliance *appliance, const struct request *request,
                     struct throng_error *error)
{
    struct capture *capture = appliance->nic->capture;
    bool of_client = request_has(request, "client");
    if (of_client && !answer_find_own_client(appliance, request->client_id, error))
        return NULL;
    if (capture->is_open) {
        error_set(error, THRONG_CONFLICT,
                  "another capture is running, and one runs at a time; if its throngctl has died, "
                  "it ends within %d s",
                  CAPTURE_PATIENCE_S);
        return NULL;
    }
    capture->client_id = of_client ? request->client_id : THRONG_NO_CLIENT;
    capture_start(capture, &request->port.limits,
                  of_client ? world_connection(appliance->world, request->client_id) : 0,
                  appliance->now().us);
    return json_pack("{sI sb}", "next", (json_int_t)capture->number, "made_up_headers",
                     !appliance->nic->plan);
}

/* A client that comes back has a new connection. */
static void follow_client(struct capture *capture, const struct world *world)
{
    uint64_t connection =
        capture->client_id == THRONG_NO_CLIENT ? 0 : world_connection(world, capture->client_id);
    if (connection)
        capture_follow(capture, connection);
}

static json_t *read_page(struct capture *capture)
{
    uint8_t page[CAPTURE_PAGE_BYTES];
    size_t size = capture_read(capture, page);
    json_t *result = json_pack("{so}", "frames", hex_of_bytes(page, size));
    if (capture->is_open) {
        put_count(result, "next", capture->number);
        return result;
    }
    put_count(result, "packets", capture->packets);
    put_count(result, "file_bytes", capture->file_bytes);
    put_count(result, "dropped", capture_dropped(capture));
    put_text(result, "ended_by", ENDS[capture->end]);
    return result;
}

json_t *answer_capture(struct appliance *appliance, const struct request *request,
                       struct throng_error *error)
{
    if (!has_port(appliance, error))
        return NULL;
    if (!request->cursor)
        return start(appliance, request, error);
    struct capture *capture = appliance->nic->capture;
    if (!capture->is_open || request->cursor != capture->number) {
        error_set(error, THRONG_LIMIT, "the capture has ended, since it was not read for %d s",
                  CAPTURE_PATIENCE_S);
        return NULL;
    }
    uint64_t now_us = capture->read_us = appliance->now().us;
    follow_client(capture, appliance->world);
    if (request->port.stop)
        capture_stop(capture, CAPTURE_STOPPED);
    if (request->port.abandon)
        capture_close(capture);
    if (!capture_has_page(capture) && now_us < request->errand->began_us + PAGE_WAIT_US)
        return ANSWER_LATER;
    return read_page(capture);
}
