/* A job's files: its series and its grids. */
#include "api/request.h"

#include "formats/series_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct tsu_path job_file(struct tsu_db *db, const struct tsu_job *job, const char *name) {
    return tsu_path_in(tsu_db_attempt_path(db, job->id, job->attempts).text, name);
}

static bool fail_lacking(const struct tsu_job *job, const char *what, struct tsu_error *err) {
    return tsu_fail(err, TSU_CONFLICT, "", "the job's state is %s, so it has no %s%s", tsu_state_names[job->state],
                    what, tsu_job_ended(job) ? "" : " yet");
}

struct scaling {
    bool from_ground; /* which the earthquake moved by the surface's first value */
    double factor;
};

static bool read_scaling(const struct tsu_request *request, const char *result, struct scaling *scaling,
                         struct tsu_error *err) {
    static const char *const heights[] = {"node", "coastal", NULL}, *const datums[] = {"sea_level", "ground", NULL};
    int coastal = false, ground = false;
    if (!tsu_query_choice(request, "height", heights, &coastal, err) ||
        !tsu_query_choice(request, "datum", datums, &ground, err))
        return false;
    json_t *poi = json_loads(result, 0, NULL);
    double depth_m = json_number_value(json_object_get(json_object_get(poi, "node"), "depth_m"));
    *scaling = (struct scaling){
        ground, coastal && json_is_number(json_object_get(poi, "coastal_m")) ? tsu_shoaling(depth_m) : 1};
    json_decref(poi);
    return poi || tsu_no_memory(err, "a point's result");
}

static json_t *describe_series(const struct tsu_job *job, const char *poi, const struct tsu_series *series, int place,
                               struct scaling scaling) {
    json_t *times = json_array(), *heights = json_array();
    double offset_m = scaling.from_ground ? tsu_series_at(series, place, 0) : 0;
    for (int k = 0; k < series->header.n_samples; k++) {
        times = tsu_json_append(times, tsu_json_rounded(k * series->header.interval_s, 6));
        heights =
            tsu_json_append(heights, tsu_json_float(scaling.factor * (tsu_series_at(series, place, k) - offset_m)));
    }
    return json_pack("{ss ss ss so so}", "job", job->id, "mode", tsu_mode_names[job->mode], "id", poi, "time_s", times,
                     "height_m", heights);
}

bool tsu_get_series(struct tsu_request *request, struct tsu_error *err) {
    struct tsu_db *db = request->api->db;
    struct tsu_job job;
    struct tsu_series series = {0};
    struct scaling scaling;
    char *result = NULL;
    int place;
    bool ok = tsu_job_read(db, request->params[0], TSU_NO_INPUTS, &job, err) &&
              (job.pois_final || fail_lacking(&job, "series", err)) &&
              tsu_job_poi(db, job.seq, request->params[1], &place, &result, err) &&
              read_scaling(request, result, &scaling, err) &&
              tsu_series_open(job_file(db, &job, TSU_SERIES_NAME).text, &series, err) &&
              (place < series.header.n_pois || tsu_fail(err, TSU_IO, "", "the job's stored series lack this point")) &&
              tsu_reply_json(request, describe_series(&job, request->params[1], &series, place, scaling), err);
    tsu_series_close(&series);
    free(result);
    tsu_job_free(&job);
    return ok;
}

static bool reply_file(struct tsu_request *request, const char *path, const char *media_type, struct tsu_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool ok = ((fd >= 0 && fstat(fd, &status) == 0) || tsu_fail_errno(err, "read the job's file")) &&
              tsu_reply(request, MHD_create_response_from_fd64((uint64_t)status.st_size, fd), media_type, err);
    if (!ok && fd >= 0) close(fd);
    return ok;
}

bool tsu_get_result(struct tsu_request *request, struct tsu_error *err) {
    struct tsu_job job;
    bool ok = tsu_job_read(request->api->db, request->params[0], TSU_NO_INPUTS, &job, err) &&
              (job.state == TSU_SUCCEEDED || fail_lacking(&job, TSU_RESULT_NAME, err)) &&
              reply_file(request, job_file(request->api->db, &job, TSU_RESULT_NAME).text, "application/x-netcdf", err);
    tsu_job_free(&job);
    return ok;
}
