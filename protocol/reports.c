#include "protocol/reports.h"

#include "base/names.h"
#include "formats/json/result_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const report_names[] = {
    "heartbeat",          "ready",  "taken", "planned", "progress", "pois", "frame", "checkpointed",
    "checkpoint_skipped", "memory", "done",  "failed",  NULL};

const char tsu_protocol_version[] = TSU_VERSION "+" TSU_SPELLING;

const struct tsu_timing tsu_no_timing = {NAN, NAN, NAN, NAN, NAN, NAN};

static const struct {
    const char *key;
    size_t offset;
} timing_members[] = {
    {"setup_s", offsetof(struct tsu_timing, setup_s)},
    {"solve_s", offsetof(struct tsu_timing, solve_s)},
    {"output_s", offsetof(struct tsu_timing, output_s)},
    {"solve_node_steps", offsetof(struct tsu_timing, solve_node_steps)},
    {"solve_bytes", offsetof(struct tsu_timing, solve_bytes)},
    {"resumed_from_s", offsetof(struct tsu_timing, resumed_from_s)},
};

json_t *tsu_timing_write(const struct tsu_timing *timing) {
    json_t *json = json_object();
    for (size_t k = 0; k < TSU_COUNT(timing_members); k++) {
        double value = *(const double *)((const char *)timing + timing_members[k].offset);
        if (isfinite(value)) json = tsu_json_set(json, timing_members[k].key, tsu_json_rounded(value, 4));
    }
    return json;
}

static json_t *encode_pois(const struct tsu_pois_report *pois) {
    json_t *list = json_array();
    for (int k = 0; k < pois->count; k++) {
        const struct tsu_poi_report *poi = &pois->items[k];
        list = tsu_json_append(list, poi->result ? json_pack("[i s]", poi->place, poi->id) : NULL);
    }
    return json_pack("{so sb}", "pois", list, "final", pois->final);
}

static json_t *encode_devices(const struct tsu_done_report *done) {
    json_t *list = json_array();
    for (int k = 0; k < done->n_devices; k++) {
        const struct tsu_found_device *d = &done->devices[k];
        list =
            tsu_json_append(list, json_pack("{ss si so sf so sb}", "backend", tsu_backend_names[d->backend], "index",
                                            d->index, "name", tsu_json_text(d->name), "memory_bytes", d->memory_bytes,
                                            "ability", tsu_json_text(d->ability), "exclusive", d->exclusive));
    }
    return list;
}

static json_t *encode_done(const struct tsu_done_report *done) {
    const struct tsu_published_file *file = &done->publish;
    json_t *json = json_pack("{sO*}", "grid", done->grid);
    if (done->timed) json = tsu_json_set(json, "timing", tsu_timing_write(&done->timing));
    if (file->kind)
        json = tsu_json_set(json, "publish",
                            json_pack("{ss ss ss ss sO}", "kind", file->kind, "name", file->name, "hash", file->hash,
                                      "path", file->path, "info", file->info));
    if (done->devices) json = tsu_json_set(json, "devices", encode_devices(done));
    if (done->has_driver) json = tsu_json_set(json, "has_driver", json_true());
    return done->no_card ? tsu_json_set(json, "no_card", tsu_json_text(done->no_card)) : json;
}

static json_t *encode_members(const struct tsu_report *r) {
    const struct tsu_window *w = &r->frame.window;
    switch (r->kind) {
    case TSU_REPORT_HEARTBEAT:
        return json_pack("{sI}", "work", (json_int_t)r->heartbeat.work);
    case TSU_REPORT_READY:
        return json_pack("{ss si so* so*}", "version", r->ready.version, "threads", r->ready.threads, "node",
                         json_string(r->ready.node), "slurm_job", json_string(r->ready.slurm_job));
    case TSU_REPORT_TAKEN:
        return json_object();
    case TSU_REPORT_PLANNED:
        return json_pack("{sO sO sO}", "settings", r->planned.settings, "model", r->planned.model, "warnings",
                         r->planned.warnings);
    case TSU_REPORT_PROGRESS:
        return json_pack("{sf sf}", "progress", r->progress.share, "model_time_s", r->progress.model_time_s);
    case TSU_REPORT_POIS:
        return encode_pois(&r->pois);
    case TSU_REPORT_FRAME:
        return json_pack("{si sf s[i i i i]}", "field", r->frame.field, "time_s", r->frame.time_s, "window", w->i0,
                         w->j0, w->nx, w->ny);
    case TSU_REPORT_CHECKPOINTED:
        return json_pack("{sf sf}", "model_time_s", r->checkpointed.model_time_s, "bytes", r->checkpointed.bytes);
    case TSU_REPORT_CHECKPOINT_SKIPPED:
        return json_pack("{so}", "reason", tsu_json_text(r->checkpoint_skipped.reason));
    case TSU_REPORT_MEMORY:
        return json_pack("{sf}", "free_bytes", r->memory.free_bytes);
    case TSU_REPORT_DONE:
        return encode_done(&r->done);
    case TSU_REPORT_FAILED:
        return json_pack("{so sb so*}", "problem", tsu_problem_write(&r->failed.problem), "leaving", r->failed.leaving,
                         "card", r->failed.has_card ? json_integer(r->failed.card) : NULL);
    case TSU_REPORT_UNKNOWN:
    case TSU_REPORT_GARBLED:
        break;
    }
    return NULL;
}

/* Takes over the line. Compact JSON has no tab, and quoting the results would take longer than storing them. */
static char *add_results(char *line, const struct tsu_pois_report *pois) {
    size_t used = strlen(line), size = used + 1;
    for (int k = 0; k < pois->count; k++) size += 1 + strlen(pois->items[k].result);
    char *longer = realloc(line, size);
    if (!longer) {
        free(line);
        return NULL;
    }
    char *end = longer + used;
    for (int k = 0; k < pois->count; k++) end = stpcpy(stpcpy(end, "\t"), pois->items[k].result);
    return longer;
}

char *tsu_report_encode(const struct tsu_report *report) {
    json_t *json = encode_members(report);
    char *line = json ? tsu_json_dump(tsu_json_set(json, "type", json_string(report_names[report->kind]))) : NULL;
    return line && report->kind == TSU_REPORT_POIS ? add_results(line, &report->pois) : line;
}

/* The decoders are false for a malformed report. They set *err only if memory ran out instead. */

static bool decode_pois(json_t *json, struct tsu_report *r, struct tsu_error *err) {
    json_t *list;
    int final;
    if (json_unpack(json, "{so sb}", "pois", &list, "final", &final) != 0 || !json_is_array(list)) return false;
    struct tsu_poi_report *items = r->owned_list = calloc(json_array_size(list) + 1, sizeof *items);
    if (!items) return tsu_no_memory(err, "point results");
    r->pois = (struct tsu_pois_report){items, (int)json_array_size(list), final};
    char *rest = r->owned_text;
    for (int k = 0; k < r->pois.count; k++) {
        const char *result = items[k].result = strsep(&rest, "\t");
        if (json_unpack(json_array_get(list, (size_t)k), "[i s]", &items[k].place, &items[k].id) != 0 ||
            items[k].place < 0 || !result || result[0] != '{' || result[strlen(result) - 1] != '}')
            return false;
    }
    return !rest;
}

static bool decode_frame(json_t *json, struct tsu_frame_report *frame) {
    struct tsu_window *w = &frame->window;
    int field;
    if (json_unpack(json, "{si sF s[i i i i]}", "field", &field, "time_s", &frame->time_s, "window", &w->i0, &w->j0,
                    &w->nx, &w->ny) != 0 ||
        field < TSU_FRAME_HEIGHT || field > TSU_FRAME_ARRIVAL)
        return false;
    frame->field = (enum tsu_frame_field)field;
    return w->i0 >= 0 && w->j0 >= 0 && w->nx >= 0 && w->ny >= 0;
}

static bool decode_devices(const json_t *list, struct tsu_report *r, struct tsu_error *err) {
    if (!json_is_array(list)) return false;
    struct tsu_found_device *devices = r->owned_list = calloc(json_array_size(list) + 1, sizeof *devices);
    if (!devices) return tsu_no_memory(err, "the list of devices");
    r->done.devices = devices;
    r->done.n_devices = (int)json_array_size(list);
    for (int k = 0; k < r->done.n_devices; k++) {
        struct tsu_found_device *d = &devices[k];
        const char *backend;
        d->name = d->ability = "";
        if (json_unpack(json_array_get(list, (size_t)k), "{ss si s?s sF s?s}", "backend", &backend, "index", &d->index,
                        "name", &d->name, "memory_bytes", &d->memory_bytes, "ability", &d->ability) != 0 ||
            tsu_name_index(tsu_backend_names, backend) <= TSU_AUTO)
            return false;
        d->exclusive = json_is_true(json_object_get(json_array_get(list, (size_t)k), "exclusive"));
        d->backend = (enum tsu_backend_kind)tsu_name_index(tsu_backend_names, backend);
    }
    return true;
}

static bool decode_timing(const json_t *json, struct tsu_timing *timing) {
    for (size_t k = 0; k < TSU_COUNT(timing_members); k++) {
        const json_t *value = json_object_get(json, timing_members[k].key);
        if (value && !json_is_number(value)) return false;
        *(double *)((char *)timing + timing_members[k].offset) = value ? json_number_value(value) : NAN;
    }
    return json_is_object(json);
}

static bool decode_done(json_t *json, struct tsu_report *r, struct tsu_error *err) {
    struct tsu_done_report *done = &r->done;
    struct tsu_published_file *file = &done->publish;
    json_t *timing = NULL, *devices = NULL;
    if (json_unpack(json, "{s?o s?{ss ss ss ss so} s?o s?o s?s}", "timing", &timing, "publish", "kind", &file->kind,
                    "name", &file->name, "hash", &file->hash, "path", &file->path, "info", &file->info, "grid",
                    &done->grid, "devices", &devices, "no_card", &done->no_card) != 0)
        return false;
    done->timed = timing;
    done->has_driver = json_is_true(json_object_get(json, "has_driver"));
    return (!timing || decode_timing(timing, &done->timing)) && (!devices || decode_devices(devices, r, err));
}

static bool decode_failed(const json_t *json, struct tsu_failed_report *failed) {
    tsu_problem_read(json_object_get(json, "problem"), &failed->problem);
    failed->leaving = json_is_true(json_object_get(json, "leaving"));
    failed->has_card = json_unpack((json_t *)json, "{si}", "card", &failed->card) == 0;
    return true; /* a failure is believed even if it gives no reason */
}

static bool decode_members(json_t *json, struct tsu_report *r, struct tsu_error *err) {
    json_int_t work = 0;
    switch (r->kind) {
    case TSU_REPORT_HEARTBEAT:
        if (json_unpack(json, "{sI}", "work", &work) != 0) return false;
        r->heartbeat.work = work;
        return true;
    case TSU_REPORT_READY: /* nothing is required, so that a worker of any version can be told apart by it */
        r->ready.version = "";
        return json_unpack(json, "{s?s s?i s?s s?s}", "version", &r->ready.version, "threads", &r->ready.threads,
                           "node", &r->ready.node, "slurm_job", &r->ready.slurm_job) == 0;
    case TSU_REPORT_TAKEN:
        return true;
    case TSU_REPORT_PLANNED:
        return json_unpack(json, "{so so so}", "settings", &r->planned.settings, "model", &r->planned.model, "warnings",
                           &r->planned.warnings) == 0 &&
               json_is_object(r->planned.settings) && json_is_object(r->planned.model) &&
               json_is_array(r->planned.warnings);
    case TSU_REPORT_PROGRESS:
        return !json_unpack(json, "{sF sF}", "progress", &r->progress.share, "model_time_s", &r->progress.model_time_s);
    case TSU_REPORT_POIS:
        return decode_pois(json, r, err);
    case TSU_REPORT_FRAME:
        return decode_frame(json, &r->frame);
    case TSU_REPORT_CHECKPOINTED:
        return json_unpack(json, "{sF sF}", "model_time_s", &r->checkpointed.model_time_s, "bytes",
                           &r->checkpointed.bytes) == 0;
    case TSU_REPORT_CHECKPOINT_SKIPPED:
        return json_unpack(json, "{ss}", "reason", &r->checkpoint_skipped.reason) == 0;
    case TSU_REPORT_MEMORY:
        return json_unpack(json, "{sF}", "free_bytes", &r->memory.free_bytes) == 0;
    case TSU_REPORT_DONE:
        return decode_done(json, r, err);
    case TSU_REPORT_FAILED:
        return decode_failed(json, &r->failed);
    case TSU_REPORT_UNKNOWN:
    case TSU_REPORT_GARBLED:
        break;
    }
    return false;
}

void tsu_report_decode(struct tsu_span line, struct tsu_report *report) {
    memset(report, 0, sizeof *report);
    const char *tab = line.size ? memchr(line.at, '\t', line.size) : NULL;
    size_t size = tab ? (size_t)(tab - line.at) : line.size;
    report->owned_json = json_loadb(line.at, size, 0, NULL);
    const char *name = "";
    json_unpack(report->owned_json, "{ss}", "type", &name);
    int kind = tsu_name_index(report_names, name);
    report->kind = kind < 0 ? TSU_REPORT_GARBLED : (enum tsu_report_kind)kind;
    struct tsu_error err = {0};
    bool copied =
        !tab || (report->kind == TSU_REPORT_POIS && ((report->owned_text = strndup(tab + 1, line.size - size - 1)) ||
                                                     tsu_no_memory(&err, "point results")));
    if (copied && decode_members(report->owned_json, report, &err)) return;
    if (!err.code) tsu_error_set(&err, TSU_DEVICE, "", "the worker sent a garbled message");
    report->kind = kind < 0 && name[0] ? TSU_REPORT_UNKNOWN : TSU_REPORT_GARBLED;
    report->failed = (struct tsu_failed_report){.problem = err};
}

void tsu_report_free(struct tsu_report *report) {
    json_decref(report->owned_json);
    free(report->owned_list);
    free(report->owned_text);
    *report = (struct tsu_report){0};
}
