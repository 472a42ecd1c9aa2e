#include "daemon/worker/tasks/devices.h"

#include "daemon/worker/channel.h"

#include <stdlib.h>

enum { MOST_CARDS = 256 };

void tsu_list_devices(void) {
    static struct tsu_device_info infos[MOST_CARDS + 1];
    static struct tsu_found_device found[MOST_CARDS + 1];
    struct tsu_error no_card = {0}, err = {0};
    int cards = tsu_devices_list(TSU_CUDA, infos, MOST_CARDS, &no_card);
    int count = cards + tsu_devices_list(TSU_CPU, infos + cards, 1, &err);
    for (int k = 0; k < count; k++)
        found[k] = (struct tsu_found_device){
            k < cards ? TSU_CUDA : TSU_CPU, infos[k].index,    infos[k].name, infos[k].ability,
            infos[k].memory_bytes,          infos[k].exclusive};
    tsu_channel_end_task(
        true,
        (struct tsu_done_report){
            .devices = found, .n_devices = count, .no_card = no_card.message, .has_driver = tsu_cards_have_driver()},
        &err);
}

void tsu_report_free_memory(const struct tsu_worker_context *context) {
    double free_bytes = context->device ? tsu_device_free_bytes(context->device) : NAN;
    if (!isnan(free_bytes)) tsu_channel_send(&(struct tsu_report){.kind = TSU_REPORT_MEMORY, .memory = {free_bytes}});
}

static bool open_once(struct tsu_worker_context *context, const struct tsu_open_task *task, struct tsu_error *err) {
    if (context->device) return tsu_fail(err, TSU_DEVICE, "", "the worker has opened a device already");
    context->device = tsu_device_open(task->backend, task->device, task->keep_bytes, err);
    return context->device;
}

void tsu_open_device(struct tsu_worker_context *context, const struct tsu_open_task *task) {
    struct tsu_error err;
    if (!open_once(context, task, &err)) {
        tsu_channel_end_task(false, (struct tsu_done_report){0}, &err);
        return;
    }
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++; /* so that the first job finds them started */
    tsu_report_free_memory(context);
    tsu_channel_send(&(struct tsu_report){
        .kind = TSU_REPORT_READY,
        .ready = {tsu_protocol_version, threads, getenv("SLURMD_NODENAME"), getenv("SLURM_JOB_ID")}});
}
