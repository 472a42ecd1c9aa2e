#include "daemon/worker/outputs/member_shores.h"

#include <stdlib.h>
#include <string.h>

json_t *tsu_list_seas(const struct tsu_case *c, struct tsu_error *err) {
    bool *is_sea = tsu_find_seas(c->connectivity, &c->wave.surface, err);
    if (!is_sea) return NULL;
    json_t *list = json_array();
    for (int body = 0; body < c->connectivity->n_bodies; body++)
        if (is_sea[body]) list = tsu_json_append(list, json_integer(body));
    free(is_sea);
    if (!list) tsu_no_memory(err, "the seas");
    return list;
}

static bool trace(const struct tsu_worker_job *job, const struct tsu_bathymetry *bathymetry,
                  const struct tsu_connectivity *connectivity, const json_t *seas, struct tsu_shoreline *shoreline,
                  struct tsu_error *err) {
    bool *is_sea = calloc((size_t)connectivity->n_bodies + 1, sizeof *is_sea);
    if (!is_sea) return tsu_no_memory(err, "the seas");
    for (size_t k = 0; k < json_array_size(seas); k++) {
        json_int_t body = json_integer_value(json_array_get(seas, k));
        if (body >= 0 && body < connectivity->n_bodies) is_sea[body] = true;
    }
    bool ok = tsu_shoreline_trace(bathymetry, connectivity, is_sea,
                                  job->scenario.physics.coastal_height == TSU_FROM_STRETCH, shoreline, err);
    free(is_sea);
    return ok;
}

/* All that a shoreline and its legs depend on. */
static json_t *key_of(const struct tsu_cached_bathymetry *cached, const json_t *seas, const struct tsu_physics *physics,
                      struct tsu_front front) {
    return json_pack("[I O? i f f f]", (json_int_t)cached->stamp, seas, (int)physics->coastal_height, front.radius_m,
                     (double)front.slowing.per_m, (double)front.slowing.per_root_m);
}

const struct tsu_ensemble_shores *tsu_ensemble_shores_get(const struct tsu_worker_job *job,
                                                          const struct tsu_cached_bathymetry *cached,
                                                          const json_t *seas, double snap_km, struct tsu_error *err) {
    static struct tsu_ensemble_shores kept;
    static json_t *kept_key;
    static struct tsu_path of_job; /* whose zones it has */
    struct tsu_front front = tsu_front_of(&job->scenario.physics, NULL, 0);
    json_t *key = key_of(cached, seas, &job->scenario.physics, front);
    bool ok = true, same = json_equal(key, kept_key);
    kept.shoreline.bathymetry = &cached->bathymetry;
    if (!same) {
        tsu_shoreline_free(&kept.shoreline);
        tsu_shore_legs_free(&kept.legs);
        ok = trace(job, &cached->bathymetry, &cached->connectivity, seas, &kept.shoreline, err) &&
             tsu_shore_legs_find(&kept.shoreline, &cached->connectivity, front, &kept.legs, err);
    }
    if (ok && !(same && strcmp(of_job.text, job->task->prepared) == 0)) {
        tsu_zone_shores_free(kept.of_zones, kept.n_zones);
        kept.n_zones = job->zones.count;
        ok = (kept.of_zones = tsu_zone_shores_find(&kept.shoreline, &job->zones, snap_km, err)) != NULL;
        snprintf(of_job.text, sizeof of_job.text, "%s", job->task->prepared);
    }
    json_decref(kept_key);
    kept_key = ok ? json_incref(key) : NULL;
    json_decref(key);
    return ok ? &kept : NULL;
}

bool tsu_member_shores_judge(const struct tsu_ensemble_shores *shores, const struct tsu_zones *zones,
                             const struct tsu_shore_evidence *evidence, struct tsu_member_shore **judged,
                             struct tsu_error *err) {
    size_t segments = (size_t)shores->shoreline.n_segments, count = segments + zones->count;
    struct tsu_shore_outcome *outcomes = calloc(count + 1, sizeof *outcomes);
    *judged = calloc(count + 1, sizeof **judged);
    bool ok =
        ((outcomes && *judged) || tsu_no_memory(err, "the shoreline's results")) &&
        tsu_judge_shore(evidence, &shores->shoreline, zones, shores->of_zones, outcomes, outcomes + segments, err);
    for (size_t k = 0; ok && k < count; k++) {
        const struct tsu_shore_outcome *o = &outcomes[k];
        (*judged)[k] = (struct tsu_member_shore){o->coastal_m, o->gauge_m, o->eta_s, o->rank, o->basis, o->gap, 0};
    }
    free(outcomes);
    return ok;
}
