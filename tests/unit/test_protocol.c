/* Tasks and reports: what is encoded decodes to the same, and what is garbled is refused. */
#include "protocol/reports.h"
#include "protocol/tasks.h"
#include "tests/unit/support.h"

#include <stdlib.h>
#include <string.h>

#define check_text(got, wanted) check_that((got) && strcmp(got, wanted) == 0, "%s is not %s", #got, wanted)

/* The last that were decoded. */
static struct tsu_task task;
static struct tsu_report report;

static void pass_task(struct tsu_task sent) {
    char *line = tsu_task_encode(&sent, &err);
    check_ok(line);
    check(!strchr(line, '\n'));
    tsu_task_free(&task);
    check_ok(tsu_task_decode(tsu_span_of(line), &task, &err));
    check(task.kind == sent.kind);
    free(line);
}

static void pass_report(struct tsu_report sent) {
    char *line = tsu_report_encode(&sent);
    check(line && !strchr(line, '\n'));
    tsu_report_free(&report);
    tsu_report_decode(tsu_span_of(line), &report);
    check_that(report.kind == sent.kind, "%s came as kind %d", line, report.kind);
    free(line);
}

static struct tsu_task plain_job(enum tsu_task_kind kind) {
    return (struct tsu_task){.kind = kind, .job = {.folder = "/state/jobs/a-1", .n_partitions = 1}};
}

static void tasks_that_are_not_jobs_arrive_whole(void **state) {
    (void)state;
    pass_task((struct tsu_task){.kind = TSU_TASK_DEVICES});
    pass_task((struct tsu_task){.kind = TSU_TASK_IMPORT, .import = {"/a \"b\"\né", "/c", {.crs = "EPSG:2193"}}});
    check_text(task.import.options.crs, "EPSG:2193");
    check_text(task.import.from, "/a \"b\"\né");
    check_text(task.import.to, "/c");
    pass_task((struct tsu_task){.kind = TSU_TASK_OPEN, .open = {TSU_CUDA, 7, 1234567890123}});
    check(task.open.backend == TSU_CUDA && task.open.device == 7 && task.open.keep_bytes == 1234567890123);
    for (int save = 0; save < 2; save++) {
        pass_task((struct tsu_task){.kind = TSU_TASK_STOP, .stop = {save}});
        check(task.stop.save == save);
    }
    json_t *about = json_pack("{s[i]}", "pois", 1);
    pass_task((struct tsu_task){.kind = TSU_TASK_RENDER, .render = {"max.png", "/in", "/out", -1, about, NULL, 0}});
    check_text(task.render.product, "max.png");
    check_text(task.render.from, "/in");
    check_text(task.render.to, "/out");
    check(task.render.frame == -1 && json_equal(task.render.job_report, about));
    json_decref(about);
}

static void a_job_of_any_kind_keeps_its_inputs_devices_and_checkpoints(void **state) {
    (void)state;
    for (enum tsu_task_kind kind = TSU_TASK_FORECAST; tsu_task_names[kind]; kind++) {
        pass_task(plain_job(kind));
        check(tsu_task_is_job(task.kind) && task.job.phase == TSU_PHASE_WHOLE && task.job.checkpoint.interval_s == 0);
        check(!task.job.grid && !task.job.frames && !task.job.resolved && !task.job.checkpoint.folder);
    }
    struct tsu_task sent = {.kind = TSU_TASK_FORECAST,
                            .job = {.folder = "folder",
                                    .resolved = "{\"a\":1}",
                                    .grid = "grid",
                                    .surface = "surface",
                                    .pois = "pois",
                                    .members = "members",
                                    .bank = "bank",
                                    .frames = "frames",
                                    .n_partitions = TSU_MOST_PARTITIONS,
                                    .checkpoint = {0.01, "checkpoints", 5e12 + 1}}};
    for (int k = 0; k < TSU_MOST_PARTITIONS; k++) sent.job.devices[k] = k % 5;
    pass_task(sent);
    const struct tsu_job_task *job = &task.job;
    check_text(job->folder, "folder");
    check_text(job->resolved, "{\"a\":1}");
    check_text(job->grid, "grid");
    check_text(job->surface, "surface");
    check_text(job->pois, "pois");
    check_text(job->members, "members");
    check_text(job->bank, "bank");
    check_text(job->frames, "frames");
    check_text(job->checkpoint.folder, "checkpoints");
    check(job->checkpoint.interval_s == 0.01 && job->checkpoint.disk_floor_bytes == 5e12 + 1);
    check(job->n_partitions == TSU_MOST_PARTITIONS && memcmp(job->devices, sent.job.devices, sizeof job->devices) == 0);
}

static void each_phase_keeps_its_files(void **state) {
    (void)state;
    const struct tsu_subtask_file files[] = {{0, 3, "first"}, {3, 7, "second"}};
    struct tsu_task sent = plain_job(TSU_TASK_ENSEMBLE);
    sent.job.runs = 10, sent.job.prepared = "prepared", sent.job.subtask = files[1];
    sent.job.finished = files, sent.job.n_finished = 2;
    for (sent.job.phase = TSU_PHASE_PREPARE; sent.job.phase <= TSU_PHASE_GATHER; sent.job.phase++) {
        pass_task(sent);
        const struct tsu_job_task *job = &task.job;
        check(job->phase == sent.job.phase && job->runs == 10);
        check_text(job->prepared, "prepared");
        check(job->n_finished == (job->phase == TSU_PHASE_GATHER ? 2 : 0));
        if (job->phase == TSU_PHASE_PREPARE) continue;
        const struct tsu_subtask_file *second = job->phase == TSU_PHASE_RUN ? &job->subtask : &job->finished[1];
        check(second->first == 3 && second->count == 7);
        check_text(second->path, "second");
    }
}

static void a_path_that_is_not_utf8_is_an_error_and_not_left_out(void **state) {
    (void)state;
    struct tsu_task sent = plain_job(TSU_TASK_FORECAST);
    sent.job.surface = "/tmp/\xe9";
    check_refused(tsu_task_encode(&sent, &err), "", "UTF-8");
}

static void check_garbled_task(struct tsu_span line) {
    tsu_task_free(&task);
    check_that(!tsu_task_decode(line, &task, &err), "%.*s was taken", (int)line.size, line.at);
    check(err.code == TSU_DEVICE && !task.owned_json && !task.owned_list);
}

static void check_refused_once_encoded(struct tsu_task sent) {
    char *line = tsu_task_encode(&sent, &err);
    check_ok(line);
    check_garbled_task(tsu_span_of(line));
    free(line);
}

static void inconsistent_tasks_are_refused(void **state) {
    (void)state;
    static const char *const lines[] = {
        "", "[]", "{}", "null", "{\"task\":1}", "{\"task\":\"dance\"}", "{\"task\":\"import\",\"from\":\"a\"}"};
    for (size_t k = 0; k < TSU_COUNT(lines); k++) check_garbled_task(tsu_span_of(lines[k]));
    check_refused_once_encoded((struct tsu_task){.kind = TSU_TASK_OPEN, .open = {TSU_AUTO, 0, 0}});

    struct tsu_task sent = plain_job(TSU_TASK_BANK_BUILD);
    sent.job.n_partitions = 0;
    check_refused_once_encoded(sent);
    sent.job.n_partitions = 1, sent.job.devices[0] = -1;
    check_refused_once_encoded(sent);
    sent.job.devices[0] = 0, sent.job.checkpoint.interval_s = 1; /* with no folder */
    check_refused_once_encoded(sent);

    static const struct tsu_subtask_file outside[] = {{-1, 1, "a"}, {0, 0, "a"}, {9, 2, "a"}, {1, INT32_MAX, "a"}};
    sent = plain_job(TSU_TASK_BANK_BUILD);
    sent.job.runs = 10, sent.job.prepared = "prepared", sent.job.n_finished = 1;
    for (size_t k = 0; k < TSU_COUNT(outside); k++) {
        sent.job.subtask = outside[k], sent.job.finished = &outside[k];
        for (sent.job.phase = TSU_PHASE_RUN; sent.job.phase <= TSU_PHASE_GATHER; sent.job.phase++)
            check_refused_once_encoded(sent);
    }
}

static void reports_of_a_running_job_arrive_whole(void **state) {
    (void)state;
    pass_report((struct tsu_report){.kind = TSU_REPORT_TAKEN});
    pass_report((struct tsu_report){.kind = TSU_REPORT_HEARTBEAT, .heartbeat = {INT64_MAX}});
    check(report.heartbeat.work == INT64_MAX);
    pass_report((struct tsu_report){.kind = TSU_REPORT_PROGRESS, .progress = {0.25, 1800.5}});
    check(report.progress.share == 0.25 && report.progress.model_time_s == 1800.5);
    pass_report((struct tsu_report){.kind = TSU_REPORT_FRAME, .frame = {TSU_FRAME_ARRIVAL, 60, {1, 2, 3, 4}}});
    struct tsu_window w = report.frame.window;
    check(report.frame.field == TSU_FRAME_ARRIVAL && report.frame.time_s == 60);
    check(w.i0 == 1 && w.j0 == 2 && w.nx == 3 && w.ny == 4);
    pass_report((struct tsu_report){.kind = TSU_REPORT_CHECKPOINTED, .checkpointed = {0.001, 8e10}});
    check(report.checkpointed.model_time_s == 0.001 && report.checkpointed.bytes == 8e10);
    pass_report((struct tsu_report){.kind = TSU_REPORT_CHECKPOINT_SKIPPED, .checkpoint_skipped = {"bad \xff"}});
    check_text(report.checkpoint_skipped.reason, "bad ?");

    json_t *settings = json_pack("{si}", "a", 1), *model = json_pack("{si}", "b", 2), *warnings = json_pack("[{}]");
    pass_report((struct tsu_report){.kind = TSU_REPORT_PLANNED, .planned = {settings, model, warnings}});
    check(json_equal(report.planned.settings, settings) && json_equal(report.planned.model, model));
    check(json_equal(report.planned.warnings, warnings));
    json_decref(settings), json_decref(model), json_decref(warnings);

    const struct tsu_poi_report pois[] = {{0, "a", "{}"}, {9, "Hachinohe 八戸", "{\"id\":\"\\n\"}"}};
    pass_report((struct tsu_report){.kind = TSU_REPORT_POIS, .pois = {pois, 2, false}});
    check(report.pois.count == 2 && !report.pois.final && report.pois.items[1].place == 9);
    check_text(report.pois.items[1].id, pois[1].id);
    check_text(report.pois.items[1].result, pois[1].result);
    pass_report((struct tsu_report){.kind = TSU_REPORT_POIS, .pois = {NULL, 0, true}});
    check(report.pois.count == 0 && report.pois.final);
}

static void reports_that_end_a_task_arrive_whole(void **state) {
    (void)state;
    pass_report((struct tsu_report){.kind = TSU_REPORT_READY, .ready = {"1.2.3", 16, "node7", NULL}});
    check_text(report.ready.version, "1.2.3");
    check_text(report.ready.node, "node7");
    check(report.ready.threads == 16 && !report.ready.slurm_job);

    struct tsu_report failed = {.kind = TSU_REPORT_FAILED,
                                .failed = {{TSU_NO_DISK, "/output", "it is full"}, true, true, 3}};
    pass_report(failed);
    check(tsu_report_has_problem(&report) && report.failed.leaving && report.failed.problem.code == TSU_NO_DISK);
    check_text(report.failed.problem.pointer, "/output");
    check_text(report.failed.problem.message, "it is full");

    pass_report((struct tsu_report){.kind = TSU_REPORT_DONE});
    check(!tsu_report_has_problem(&report) && !report.done.timed && !report.done.publish.kind && !report.done.grid);

    json_t *info = json_pack("{si}", "nx", 4);
    const struct tsu_found_device devices[] = {{TSU_CUDA, 3, "H100", "sm_90", 8e10, true},
                                               {TSU_CPU, 0, "x", "avx2", 1, false}};
    struct tsu_report done = {.kind = TSU_REPORT_DONE,
                              .done = {.timed = true,
                                       .timing = tsu_no_timing,
                                       .publish = {"bank", "name", "hash", "path", info},
                                       .grid = info,
                                       .devices = devices,
                                       .n_devices = 2,
                                       .no_card = "none",
                                       .has_driver = true}};
    done.done.timing.solve_s = 1.23456, done.done.timing.solve_bytes = 4e14, done.done.timing.resumed_from_s = 0;
    pass_report(done);
    const struct tsu_done_report *got = &report.done;
    char *timing = tsu_json_dump(tsu_timing_write(&got->timing));
    check_text(timing, "{\"solve_s\":1.2346,\"solve_bytes\":400000000000000,\"resumed_from_s\":0}");
    free(timing);
    check_text(got->publish.kind, "bank");
    check_text(got->publish.name, "name");
    check_text(got->publish.hash, "hash");
    check_text(got->publish.path, "path");
    check(got->timed && json_equal(got->publish.info, info) && json_equal(got->grid, info) && got->n_devices == 2);
    check(got->devices[0].index == 3 && got->devices[0].memory_bytes == 8e10 && got->devices[1].backend == TSU_CPU);
    check_text(got->devices[0].name, "H100");
    check_text(got->devices[0].ability, "sm_90");
    check_text(got->no_card, "none");
    check(got->has_driver && got->devices[0].exclusive && !got->devices[1].exclusive);
    json_decref(info);
}

static enum tsu_report_kind kind_of(struct tsu_span line) {
    tsu_report_free(&report);
    tsu_report_decode(line, &report);
    return report.kind;
}

static void garbled_reports_are_never_taken_for_success(void **state) {
    (void)state;
    static const char *const lines[] = {
        "",
        "Segmentation fault",
        "{}",
        "[\"done\"]",
        "{\"type\":\"done\",\"timing\":3}",
        "{\"type\":\"done\",\"timing\":{\"solve_s\":\"long\"}}",
        "{\"type\":\"done\",\"publish\":{\"kind\":\"bank\"}}",
        "{\"type\":\"done\",\"devices\":[{\"backend\":\"opencl\",\"index\":0,\"memory_bytes\":1}]}",
        "{\"type\":\"pois\",\"pois\":[[0,\"a\"]],\"final\":true}",
        "{\"type\":\"pois\",\"pois\":[[-1,\"a\"]],\"final\":true}\t{}",
        "{\"type\":\"pois\",\"pois\":[[0,\"a\"]],\"final\":true}\t",
        "{\"type\":\"pois\",\"pois\":[[0,\"a\"]],\"final\":true}\t{\"id\":",
        "{\"type\":\"pois\",\"pois\":[[0,\"a\"]],\"final\":true}\t{}\t{}",
        "{\"type\":\"done\"}\t{}",
        "{\"type\":\"pois\",\"pois\":{},\"final\":true}",
        "{\"type\":\"planned\",\"settings\":{},\"model\":null,\"warnings\":[]}",
        "{\"type\":\"frame\",\"field\":3,\"time_s\":0,\"window\":[0,0,1,1]}",
        "{\"type\":\"frame\",\"field\":0,\"time_s\":0,\"window\":[0,0,-1,1]}",
        "{\"type\":\"checkpointed\"}",
    };
    for (size_t k = 0; k < TSU_COUNT(lines); k++) {
        check_that(kind_of(tsu_span_of(lines[k])) == TSU_REPORT_GARBLED, "%s was taken", lines[k]);
        check(tsu_report_has_problem(&report) && report.failed.problem.code == TSU_DEVICE && !report.failed.leaving);
    }
    const char *whole = "{\"type\":\"done\",\"timing\":{\"solve_s\":1}}";
    for (size_t size = 0; size < strlen(whole); size++)
        check(kind_of((struct tsu_span){whole, size}) == TSU_REPORT_GARBLED);
    check(kind_of(tsu_span_of(whole)) == TSU_REPORT_DONE);
    check(kind_of(tsu_span_of("{\"type\":\"news\"}")) == TSU_REPORT_UNKNOWN && tsu_report_has_problem(&report));
    check(kind_of(tsu_span_of("{\"type\":\"failed\"}")) == TSU_REPORT_FAILED && report.failed.problem.code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_that_are_not_jobs_arrive_whole),
        cmocka_unit_test(a_job_of_any_kind_keeps_its_inputs_devices_and_checkpoints),
        cmocka_unit_test(each_phase_keeps_its_files),
        cmocka_unit_test(a_path_that_is_not_utf8_is_an_error_and_not_left_out),
        cmocka_unit_test(inconsistent_tasks_are_refused),
        cmocka_unit_test(reports_of_a_running_job_arrive_whole),
        cmocka_unit_test(reports_that_end_a_task_arrive_whole),
        cmocka_unit_test(garbled_reports_are_never_taken_for_success),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tsu_task_free(&task);
    tsu_report_free(&report);
    return failures;
}
