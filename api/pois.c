/* A job's results by point and by zone. */
#include "api/request.h"

#include "formats/file.h"
#include "formats/result_json.h"
#include "formats/scenario_json.h"

#include <stdlib.h>
#include <string.h>

/* The job's scenario without its source, and with its points even if they are a stored set. */
static bool read_scenario(struct tsu_db *db, const char *id, struct tsu_scenario *scenario, struct tsu_error *err) {
    struct tsu_job job;
    if (!tsu_job_read(db, id, TSU_ALL_INPUTS, &job, err)) return false;
    const char *hash = job.pins[TSU_PIN_POIS];
    struct tsu_span stored = {0};
    struct tsu_warnings none = {0};
    json_t *settings = tsu_json_parse(job.settings, strlen(job.settings), "the job", err), *list = NULL;
    if (!hash[0])
        list = tsu_json_parse(job.pois, strlen(job.pois), "the job's points", err);
    else if (tsu_file_map(tsu_db_blob_path(db, hash).text, &stored, err))
        list = tsu_json_parse(stored.at, stored.size, "the job's points", err);
    bool ok = settings && list && tsu_scenario_read(settings, &tsu_default_limits, scenario, &none, err) &&
              tsu_pois_read(list, INT_MAX, &scenario->pois, err);
    json_decref(settings);
    json_decref(list);
    tsu_file_unmap(&stored);
    tsu_job_free(&job);
    return ok;
}

/* Before a worker has reported, every point is listed with nothing known of it. */
static char *list_unknown(const struct tsu_pois *pois) {
    json_t *list = json_array();
    for (int p = 0; p < pois->count; p++)
        list = tsu_json_append(list, tsu_poi_result_write(&pois->items[p], NULL, NULL, NULL, NAN));
    return tsu_json_dump(list);
}

static char *list_zones(const struct tsu_scenario *scenario, const char *results) {
    json_t *parsed = json_loads(results, 0, NULL);
    char *zones = parsed ? tsu_json_dump(tsu_zones_write(scenario, parsed)) : NULL;
    json_decref(parsed);
    return zones;
}

static bool reply_list(struct tsu_request *request, bool by_zone, struct tsu_error *err) {
    struct tsu_job job;
    struct tsu_scenario scenario = tsu_scenario_blank();
    char *results, *zones = NULL;
    if (!tsu_job_pois(request->api->db, request->params[0], &job, &results, err)) return false;
    bool ok = (results && !by_zone) || read_scenario(request->api->db, job.id, &scenario, err);
    if (ok && !results) results = list_unknown(&scenario.pois);
    if (ok && results && by_zone) zones = list_zones(&scenario, results);
    const char *list = by_zone ? zones : results;
    if (ok) {
        char *head = list ? tsu_json_dump(json_pack("{ss ss sb so}", "job", job.id, "mode", tsu_mode_names[job.mode],
                                                    "final", job.pois_final, "warnings", tsu_job_warnings(&job)))
                          : NULL;
        ok = tsu_reply_text(request, tsu_json_splice(head, by_zone ? "zones" : "pois", list), err);
    }
    free(zones);
    free(results);
    tsu_scenario_free(&scenario);
    tsu_job_free(&job);
    return ok;
}

bool tsu_get_pois(struct tsu_request *request, struct tsu_error *err) { return reply_list(request, false, err); }
bool tsu_get_zones(struct tsu_request *request, struct tsu_error *err) { return reply_list(request, true, err); }
