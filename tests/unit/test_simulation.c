/* Cases, simulations and checkpoints, with no job and no daemon around them. */
#include "base/file.h"
#include "base/heartbeat.h"
#include "model/coast/shore_travel.h"
#include "simulation/gauges.h"
#include "tests/unit/support.h"

#include <stdlib.h>
#include <unistd.h>

/* A sea that shoals westwards, to a shore at 140.5 east, and then land. */
static double elevation(double lon, double lat) {
    (void)lat;
    return fmax(-5000, 2000 * (140.5 - lon) + 1);
}

struct fixture {
    struct tsu_device *device;
    struct tsu_grid grid;
    struct tsu_bathymetry_cache cache;
    struct tsu_fault fault;
    struct tsu_poi pois[3];
    struct tsu_scenario scenario;
    char folder[64];
};

static int saves, skips;
static char reason[384];

static void count_save(double model_time_s, double bytes) {
    check(model_time_s > 0 && bytes > 0);
    saves++;
}

static void count_skip(const char *why) {
    snprintf(reason, sizeof reason, "%s", why);
    skips++;
}

static void open_fixture(struct fixture *f, void **kind) {
    *f = (struct fixture){.device = open_device(kind),
                          .fault = tsu_fault_blank(),
                          .pois = {{.id = "shore", .lon = 140.7, .lat = 38, .coastal = true},
                                   {.id = "outside", .lon = 0, .lat = 0},
                                   {.id = "buoy", .lon = 147, .lat = 36}},
                          .scenario = tsu_scenario_blank(),
                          .folder = "/tmp/tsunamid-checkpoint-XXXXXX"};
    f->grid = make_grid((struct tsu_lattice){121, 101, 138, 33, 0.1, 0.1}, elevation);
    f->fault.lon = 141.5, f->fault.lat = 38, f->fault.depth_km = 25, f->fault.slip_m = 10;
    f->fault.strike_deg = 180, f->fault.dip_deg = 15, f->fault.rake_deg = 90;
    f->fault.length_km = 300, f->fault.width_km = 120;
    check_ok(tsu_fault_complete(&f->fault, "", &(struct tsu_warnings){0}, &err));
    f->scenario.source = (struct tsu_source){.kind = TSU_FAULTS, .faults = &f->fault, .n_faults = 1};
    f->scenario.pois = (struct tsu_pois){f->pois, 3};
    check(mkdtemp(f->folder));
    saves = skips = 0;
}

static void close_fixture(struct fixture *f) {
    tsu_checkpoint_remove(&(struct tsu_checkpoint){.folder = f->folder});
    check(access(f->folder, F_OK) != 0);
    tsu_bathymetry_cache_trim(&f->cache, 0);
    free_grid(&f->grid);
    tsu_device_close(f->device);
}

static struct tsu_case_inputs inputs_of(struct fixture *f) {
    return (struct tsu_case_inputs){.scenario = &f->scenario,
                                    .grid = &f->grid,
                                    .grid_path = "in memory",
                                    .cache = &f->cache,
                                    .engine = tsu_device_uplift_engine(f->device)};
}

static const struct tsu_case *make_case(struct fixture *f) {
    struct tsu_case_inputs inputs = inputs_of(f);
    const struct tsu_case *c = tsu_case_make(&inputs, &err);
    check_ok(c);
    return c;
}

static void a_case_settles_its_own_copy_and_keeps_the_land(void **kind) {
    struct fixture f;
    open_fixture(&f, kind);
    const struct tsu_case *c = make_case(&f);
    check(isnan(f.scenario.duration_min) && isnan(f.scenario.region.west_deg) && isnan(f.scenario.physics.time_step_s));
    check(c->scenario.duration_min > 180 && c->scenario.physics.time_step_s == c->plan.time_step_s);
    check(c->sites[0].status == TSU_SITE_OK && c->sites[1].status == TSU_SITE_OUTSIDE && c->sites[2].travel_s > 0);

    const struct tsu_lattice *lattice = &c->plan.mesh.lattice;
    int i = (int)round(tsu_column_of(lattice, 140.4)), j = (int)round(tsu_row_of(lattice, 38));
    check_near(c->bathymetry->elevation_m[j * lattice->nx + i], 201, 0.01);
    check_near(c->bathymetry->elevation_m[j * lattice->nx + i + 2], -199, 0.01);
    check(tsu_bathymetry_depth_m(c->bathymetry, i, j) == 0 && tsu_displacement_at(&c->wave.surface, i, j) == 0);
    struct tsu_fault_frame frame = tsu_fault_frame_of(&f.fault, 6371e3, false);
    struct tsu_place town = tsu_place_at(140.4, 38);
    double sunk_m = tsu_fault_frame_uplift_m(&frame, &town);
    check(sunk_m < -0.5);
    check_near(tsu_displacement_at(&c->wave.floor, i, j), sunk_m, 0.005);
    tsu_case_free(c);

    f.fault.slip_m = 0;
    struct tsu_case_inputs inputs = inputs_of(&f);
    check_refused(tsu_case_make(&inputs, &err), "/source", "moves no water");
    inputs.may_be_calm = true;
    check((c = tsu_case_make(&inputs, &err)) && c->calm);
    tsu_case_free(c);
    close_fixture(&f);
}

/* Islands and shoals everywhere, and a lake behind the shore. */
static double broken_elevation(double lon, double lat) {
    return lon < 138.5 ? -50 : elevation(lon, lat) * (lon < 141 ? 1 : 0.5 + 0.6 * sin(7 * lon) * sin(5 * lat));
}

static bool is_same_time(double a_s, double b_s) { return a_s == b_s || (isnan(a_s) && isnan(b_s)); }

static void a_shores_times_are_the_same_by_its_legs(void **state) {
    (void)state;
    struct fixture f;
    open_fixture(&f, &(void *){&cpu_kind});
    free_grid(&f.grid);
    f.grid = make_grid((struct tsu_lattice){121, 101, 138, 33, 0.1, 0.1}, broken_elevation);
    const struct tsu_case *c = make_case(&f);
    bool *is_sea = must_allocate((size_t)c->connectivity->n_bodies, sizeof *is_sea);
    for (int body = 0; body < c->connectivity->n_bodies; body++) is_sea[body] = true;
    struct tsu_shoreline shoreline;
    struct tsu_shore_legs legs = {0};
    check_ok(tsu_shoreline_trace(c->bathymetry, c->connectivity, is_sea, true, &shoreline, &err) &&
             tsu_shore_legs_find(&shoreline, c->connectivity, c->travel.front, &legs, &err));
    int at_once = 0, later = 0, never = 0;
    for (int k = 0; k < shoreline.n_segments; k++) {
        struct tsu_passage plain = tsu_travel_to_segment(&c->travel, &shoreline, NULL, k),
                           quick = tsu_travel_to_segment(&c->travel, &shoreline, &legs, k);
        check_that(is_same_time(plain.first_s, quick.first_s) && is_same_time(plain.last_s, quick.last_s), "segment %d",
                   k);
        at_once += plain.first_s == 0, later += plain.first_s > 600, never += isnan(plain.first_s) != 0;
    }
    check(at_once && later > 100 && never);
    tsu_shore_legs_free(&legs);
    tsu_shoreline_free(&shoreline);
    free(is_sea);
    tsu_case_free(c);
    close_fixture(&f);
}

/* An observer that asks the work to stop, as the daemon would, when it is visited. */
struct interruption {
    int step;
    bool suspend;
};

static int next_interruption(void *context) { return ((struct interruption *)context)->step; }

static bool interrupt(void *context, struct tsu_domain *const *domains, struct tsu_error *unused) {
    (void)unused;
    struct interruption *i = context;
    check(tsu_domain_status(domains[0]).steps == i->step);
    i->step = TSU_NO_VISIT;
    if (i->suspend) usleep(20000); /* so that the work so far is worth saving */
    tsu_cancel(i->suspend);
    return true;
}

struct run {
    bool ended;
    double resumed_from_s;
    float rows_m[3000];
    struct tsu_outcome outcomes[3];
};

static struct run run_case(struct fixture *f, const struct tsu_case *c, struct tsu_checkpoint_policy policy,
                           struct interruption stop) {
    struct run run = {0};
    check((size_t)c->plan.samples * 3 <= TSU_COUNT(run.rows_m));
    struct tsu_simulation *s = tsu_simulation_open(
        c,
        (struct tsu_simulation_placement){.device = f->device, .cards = (int[]){f->device->index}, .n_partitions = 1},
        &err);
    check_ok(s);
    struct tsu_gauges *gauges =
        tsu_gauges_open(tsu_gauges_setup_of(c, s, (struct tsu_series_target){.rows_m = run.rows_m}), &err);
    struct tsu_observer stopper = {.part.context = &stop, .next_visit = next_interruption, .visit = interrupt};
    check_ok(gauges && tsu_simulation_observe(s, tsu_gauges_observer(gauges), &err) &&
             tsu_simulation_observe(s, stopper, &err));
    check_ok(tsu_simulation_begin(s, policy, &err));
    run.ended = tsu_simulation_run(s, &err);
    run.resumed_from_s = tsu_simulation_status(s).resumed_from_s;
    tsu_gauges_assess(gauges, c, c->sites, true, run.outcomes);
    tsu_simulation_close(s);
    tsu_gauges_close(gauges);
    tsu_clear_cancellation();
    return run;
}

static const struct interruption never = {TSU_NO_VISIT, false};

static void check_same(const struct run *got, const struct run *wanted) {
    check(got->ended && wanted->outcomes[0].max_m > 0.1);
    for (size_t k = 0; k < TSU_COUNT(got->rows_m); k++) check(got->rows_m[k] == wanted->rows_m[k]);
    for (int p = 0; p < 3; p++) check(tsu_outcome_equal(&got->outcomes[p], &wanted->outcomes[p]));
}

static void saves_when_suspended_but_not_when_cancelled_or_short_of_disk(void **kind) {
    struct fixture f;
    open_fixture(&f, kind);
    f.scenario.physics.time_step_s = 8; /* so that there are more steps than a card queues at once */
    const struct tsu_case *c = make_case(&f);
    struct tsu_checkpoint_policy policy = {f.folder, 3600, 0, count_save, count_skip}, no_room = policy;
    no_room.disk_floor_bytes = 1e18, no_room.interval_s = 1e-9;
    struct run whole = run_case(&f, c, (struct tsu_checkpoint_policy){0}, never), run = run_case(&f, c, no_room, never);
    check_same(&run, &whole);
    check(!saves && skips && strstr(reason, "no room"));

    check(!run_case(&f, c, policy, (struct interruption){100, false}).ended && err.code == TSU_UNAVAILABLE && !saves);
    check(!run_case(&f, c, policy, (struct interruption){101, true}).ended && err.code == TSU_UNAVAILABLE &&
          saves == 1);
    run = run_case(&f, c, policy, never);
    check_same(&run, &whole);
    check(run.resumed_from_s == 101 * c->plan.time_step_s);
    tsu_case_free(c);
    close_fixture(&f);
}

/* Flips a bit, or cuts the file short, that many bytes from its start or, if negative, from its end. */
static void spoil(const char *path, long at, bool cut) {
    FILE *file = fopen(path, "r+b");
    check(file && fseek(file, at, at < 0 ? SEEK_END : SEEK_SET) == 0);
    at = ftell(file);
    int byte = fgetc(file);
    check(byte != EOF && fseek(file, at, SEEK_SET) == 0 && fputc(byte ^ 1, file) != EOF && fclose(file) == 0);
    if (cut) check(truncate(path, at) == 0);
}

static void starts_afresh_from_any_damage_and_for_any_other_case(void **kind) {
    struct fixture f;
    open_fixture(&f, kind);
    f.scenario.duration_min = 200;
    const struct tsu_case *c = make_case(&f);
    struct tsu_checkpoint_policy policy = {f.folder, 3600, 0, count_save, count_skip};
    struct run whole = run_case(&f, c, (struct tsu_checkpoint_policy){0}, never);
    seed_random(3);
    for (int k = 0; k < 16; k++) {
        struct fixture other = f;
        other.scenario.source.faults = &other.fault, other.scenario.pois.items = other.pois;
        if (k == 12) other.fault.slip_m *= 1.000001;
        if (k == 13) other.pois[2].lon += 0.1;
        if (k == 14) other.scenario.physics.damping_per_s *= 2;
        if (k == 15) other.scenario.physics.compressibility = false;
        struct tsu_case_inputs inputs = inputs_of(&f);
        inputs.scenario = &other.scenario;
        const struct tsu_case *saved = tsu_case_make(&inputs, &err);
        check(saved && !run_case(&f, saved, policy, (struct interruption){200, true}).ended && saves == k + 1);
        tsu_case_free(saved);
        if (k < 4) spoil(tsu_path_in(f.folder, "output-1").text, random_int(0, 500), k % 2);
        if (k >= 4 && k < 12)
            spoil(tsu_path_in(f.folder, "state").text, k < 8 ? random_int(0, 100000) : -random_int(9, 500), k % 2);
        struct run run = run_case(&f, c, policy, never);
        check_same(&run, &whole);
        check(isnan(run.resumed_from_s) && skips == k + 1 && strstr(reason, k < 12 ? "damaged" : "other inputs"));
    }
    tsu_case_free(c);
    close_fixture(&f);
}

static bool transfer_number(void *number, struct tsu_stream stream, struct tsu_error *error) {
    return tsu_transfer(stream, number, sizeof(int), error);
}

/* A worker that a cluster has lost may live on, and save while its successor starts. */
static void a_state_that_is_replaced_after_it_was_verified_is_not_restored(void **unused) {
    (void)unused;
    char folder[] = "/tmp/tsunamid-checkpoint-XXXXXX";
    int saved = 1, restored = 0;
    double bytes;
    struct tsu_checkpoint_identity identity = {0};
    struct tsu_checkpoint lost = {mkdtemp(folder), .parts = {{&saved, .transfer_state = transfer_number}},
                                  .n_parts = 1};
    struct tsu_checkpoint successor = lost;
    successor.parts[0].context = &restored;
    check_ok(tsu_checkpoint_save(&lost, &identity, 0, &bytes, &err) &&
             tsu_checkpoint_verify(&successor, &identity, &err) && tsu_checkpoint_restore(&successor, &err));
    check(restored == 1);

    check_ok(tsu_checkpoint_verify(&successor, &identity, &err));
    saved = 2;
    check_ok(tsu_checkpoint_save(&lost, &identity, 0, &bytes, &err));
    check(!tsu_checkpoint_restore(&successor, &err) && strstr(err.message, "changed"));
    tsu_checkpoint_remove(&lost);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_case_settles_its_own_copy_and_keeps_the_land),
        cmocka_unit_test(a_shores_times_are_the_same_by_its_legs),
        ON_BOTH(saves_when_suspended_but_not_when_cancelled_or_short_of_disk),
        ON_BOTH(starts_afresh_from_any_damage_and_for_any_other_case),
        cmocka_unit_test(a_state_that_is_replaced_after_it_was_verified_is_not_restored),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
