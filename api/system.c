/* The service itself: its health, devices and pools. */
#include "api/request.h"

bool tsu_get_index(struct tsu_request *request, struct tsu_error *err) {
    return tsu_reply_json(request,
                          json_pack("{ss ss s{ss ss ss ss ss ss}}", "name", "tsunamid", "version", TSU_VERSION, "links",
                                    "jobs", "/v1/jobs", "events", "/v1/events", "grids", "/v1/grids", "poi_sets",
                                    "/v1/poi-sets", "devices", "/v1/devices", "pools", "/v1/pools"),
                          err);
}

bool tsu_get_health(struct tsu_request *request, struct tsu_error *err) {
    return tsu_reply_json(request, json_pack("{ss}", "status", "ok"), err);
}

bool tsu_get_readiness(struct tsu_request *request, struct tsu_error *err) {
    const struct tsu_api_host *host = &request->api->host;
    if (!host->is_ready(host->context)) return tsu_fail(err, TSU_UNAVAILABLE, "", "no worker is ready");
    if (tsu_db_check_room(request->api->db, 0, err)) return tsu_get_health(request, err);
    return tsu_fail(err, TSU_UNAVAILABLE, "", "the disk of the state folder is full");
}

bool tsu_get_devices(struct tsu_request *request, struct tsu_error *err) {
    const struct tsu_api_host *host = &request->api->host;
    return tsu_reply_json(request, json_pack("{so}", "devices", host->devices(host->context)), err);
}

bool tsu_get_pools(struct tsu_request *request, struct tsu_error *err) {
    const struct tsu_api_host *host = &request->api->host;
    return tsu_reply_json(request, json_pack("{so}", "pools", host->pools(host->context)), err);
}
