#include "daemon/worker/outputs/reports.h"

#include "daemon/worker/channel.h"
#include "formats/json/result_json.h"

#include <stdlib.h>

enum { POIS_IN_A_REPORT = 1000 };

void tsu_report_planned(json_t *settings, json_t *model, json_t *warnings) {
    tsu_channel_send(&(struct tsu_report){.kind = TSU_REPORT_PLANNED, .planned = {settings, model, warnings}});
    json_decref(settings);
    json_decref(model);
    json_decref(warnings);
}

void tsu_report_progress(const struct tsu_plan *plan, int steps) {
    tsu_channel_send(&(struct tsu_report){.kind = TSU_REPORT_PROGRESS,
                                          .progress = {(double)steps / plan->steps, steps * plan->time_step_s}});
}

/* The result is text, which the daemon stores as it is. If memory runs out it is NULL, and sending it ends the worker.
 */
static struct tsu_poi_report describe(const struct tsu_poi_context *context, int p, const struct tsu_outcome *outcome) {
    const struct tsu_poi *poi = &context->scenario->pois.items[p];
    json_t *result =
        tsu_poi_result_write(poi, &context->sites[p], outcome, &context->plan->mesh.lattice, context->scenario);
    if (context->labels && json_object_update(result, json_array_get(context->labels, (size_t)p)) != 0) {
        json_decref(result);
        result = NULL;
    }
    return (struct tsu_poi_report){p, poi->id, tsu_json_dump(result)};
}

static void send_pois(const struct tsu_poi_context *context, const struct tsu_outcome *now,
                      const struct tsu_outcome *before, bool final) {
    int count = context->scenario->pois.count, p = 0;
    do {
        int places[POIS_IN_A_REPORT], n = 0;
        for (; p < count && n < POIS_IN_A_REPORT; p++)
            if (!before || !tsu_outcome_equal(&now[p], &before[p])) places[n++] = p;
        struct tsu_poi_report items[POIS_IN_A_REPORT];
#pragma omp parallel for schedule(dynamic, 8) if (final && n > 100)
        for (int k = 0; k < n; k++) items[k] = describe(context, places[k], &now[places[k]]);
        if (n || final)
            tsu_channel_send(&(struct tsu_report){.kind = TSU_REPORT_POIS, .pois = {items, n, final && p == count}});
        for (int k = 0; k < n; k++) free((void *)items[k].result);
    } while (p < count);
}

void tsu_report_pois(const struct tsu_poi_context *context, const struct tsu_outcome *now,
                     const struct tsu_outcome *before) {
    send_pois(context, now, before, false);
}

void tsu_report_final_pois(const struct tsu_poi_context *context, const struct tsu_outcome *outcomes) {
    tsu_report_progress(context->plan, context->plan->steps);
    send_pois(context, outcomes, NULL, true);
}
