#include "model/ensemble/ensemble.h"

#include "model/ensemble/percentile.h"
#include "model/fit/request.h"
#include "model/flood/area.h"
#include "model/flood/planner.h"
#include "model/source/doubts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a member takes on disk besides its series, as formats/stored/member_file.h stores it. The first is ample for a
 * map. */
static const double BYTES_PER_NODE = 0.25, BYTES_PER_POINT = 112, BYTES_PER_MEMBER = 4096;
static const double SHORE_BYTES_PER_NODE = 0.15, STUDY_BYTES_PER_NODE = 0.3,
                    FLOOD_BYTES_PER_NODE = 0.5;        /* likewise ample */
static const double CELL_BYTES = 16, HEAD_BYTES = 800; /* of the table and the list of members that the job keeps */

void tsu_ensemble_warn(const struct tsu_warnings *of_member, int k, struct tsu_warnings *warnings) {
    for (const struct tsu_warning *w = of_member->items; w < of_member->items + of_member->count; w++) {
        char pointer[128];
        snprintf(pointer, sizeof pointer, "/ensemble/members/%d%s", k, w->pointer);
        tsu_warn(warnings, w->code, pointer, "member %d: %s", k, w->detail);
    }
}

void tsu_ensemble_take_rate(struct tsu_ensemble *ensemble, double annual_rate, struct tsu_warnings *warnings) {
    if (fabs(ensemble->annual_rate - annual_rate) > 1e-6 * annual_rate)
        tsu_warn(warnings, "annual_rate_ignored", "/ensemble/annual_rate",
                 "the members have rates of their own, which add up to %g, so the ensemble's %g is not used",
                 annual_rate, ensemble->annual_rate);
    ensemble->annual_rate = annual_rate;
}

static bool copy_faults(const struct tsu_fault *faults, int count, struct tsu_source *to, struct tsu_error *err) {
    *to = (struct tsu_source){.kind = TSU_FAULTS, .faults = calloc((size_t)count, sizeof *faults), .n_faults = count};
    if (!to->faults) return tsu_no_memory(err, "a member's faults");
    memcpy(to->faults, faults, (size_t)count * sizeof *faults);
    return true;
}

static bool make_faults(struct tsu_ensemble_member *member, int k, bool by_mechanism, const struct tsu_grid *grid,
                        struct tsu_warnings *warnings, struct tsu_error *err) {
    struct tsu_source *source = &member->source;
    struct tsu_warnings own;
    own.count = 0;
    if (source->kind == TSU_FAULTS) {
        tsu_faults_warn_of_scenarios(source->faults, source->n_faults, &own);
        tsu_ensemble_warn(&own, k, warnings);
        return true;
    }
    member->at = source->earthquake.at, member->mw = source->earthquake.mw;
    struct tsu_fault fault;
    bool assumed;
    if (!tsu_earthquake_fault(&source->earthquake, by_mechanism, grid, &fault, &assumed, &own, err))
        return tsu_fail_below(err, "/ensemble/members/%d", k);
    tsu_ensemble_warn(&own, k, warnings);
    return copy_faults(&fault, 1, source, err);
}

static bool settle_listed(struct tsu_scenario *scenario, const struct tsu_grid *grid, struct tsu_warnings *warnings,
                          struct tsu_error *err) {
    struct tsu_ensemble *ensemble = &scenario->ensemble;
    struct tsu_ensemble_member *members = ensemble->members, *heaviest = members;
    if (!members)
        return tsu_fail(err, TSU_INVALID, "/ensemble/members", "expected a list of members, got their number");
    double total = 0;
    for (int k = 0; k < ensemble->count; k++) {
        total += members[k].weight;
        if (members[k].weight > heaviest->weight) heaviest = &members[k];
    }
    if (scenario->source.kind)
        tsu_warn(warnings, "source_not_run", "/source", "only the members are run: the source just names the event");
    else if (heaviest->source.kind == TSU_EARTHQUAKE)
        scenario->source = heaviest->source;
    else if (!copy_faults(heaviest->source.faults, heaviest->source.n_faults, &scenario->source, err))
        return false;
    for (int k = 0; k < ensemble->count; k++) {
        members[k].weight /= total;
        if (isnan(members[k].annual_rate)) members[k].annual_rate = members[k].weight * ensemble->annual_rate;
        if (!make_faults(&members[k], k, scenario->physics.size_by_mechanism, grid, warnings, err)) return false;
    }
    return true;
}

/* Keeps the list rising, and without repeats. */
static void add_curve_height(struct tsu_ensemble *ensemble, double height_m) {
    double *heights_m = ensemble->curve_heights_m;
    int k = 0;
    while (k < ensemble->n_curve_heights && heights_m[k] < height_m) k++;
    if (height_m < 0.001 || height_m > 1000 || (k < ensemble->n_curve_heights && heights_m[k] == height_m)) return;
    memmove(heights_m + k + 1, heights_m + k, (size_t)(ensemble->n_curve_heights++ - k) * sizeof *heights_m);
    heights_m[k] = height_m;
}

static void fill_study_defaults(struct tsu_scenario *scenario) {
    static const double periods_yr[] = {100, 500, 2500};
    static const double heights_m[] = {0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1,
                                       1.5,  2,    2.5,  3,    4,    5,   7,    10,  15,  20,  30,  50};
    struct tsu_ensemble *ensemble = &scenario->ensemble;
    if (!ensemble->n_return_periods) {
        memcpy(ensemble->return_periods_yr, periods_yr, sizeof periods_yr);
        ensemble->n_return_periods = TSU_COUNT(periods_yr);
    }
    if (ensemble->n_curve_heights) return;
    for (size_t k = 0; k < TSU_COUNT(heights_m); k++) add_curve_height(ensemble, heights_m[k]);
    for (int k = 0; k < ensemble->n_heights; k++) add_curve_height(ensemble, ensemble->heights_m[k]);
    for (int rank = 1; rank < scenario->levels.count; rank++)
        add_curve_height(ensemble, scenario->levels.items[rank].from_m);
}

bool tsu_ensemble_settle_results(struct tsu_scenario *scenario, struct tsu_warnings *warnings, struct tsu_error *err) {
    struct tsu_ensemble *ensemble = &scenario->ensemble;
    tsu_warn(warnings, "ensemble_percentile", "/ensemble/percentile",
             "this is an ensemble of %d source%s: %seach point shows percentile %g of their heights there, and the "
             "hazard product has the rest",
             ensemble->count, ensemble->count == 1 ? "" : "s",
             tsu_is_study(ensemble) ? "except in hazard curves and return periods, " : "", ensemble->percentile);
    if (tsu_is_study(ensemble)) fill_study_defaults(scenario);
    return tsu_is_study(ensemble) || !(ensemble->n_return_periods || ensemble->n_curve_heights) ||
           tsu_fail(err, TSU_INVALID,
                    ensemble->n_return_periods ? "/ensemble/return_periods_yr" : "/ensemble/curve_heights_m",
                    "return periods and curves need members that have an annual_rate");
}

/* The patches get the even slip of the zone's greatest earthquake, which is how products then describe the source. */
static bool settle_zone(struct tsu_scenario *scenario, struct tsu_warnings *warnings, struct tsu_error *err) {
    struct tsu_source *source = &scenario->source;
    struct tsu_source_zone zone;
    bool ok = tsu_source_zone_open(source->faults, source->n_faults, &zone, err);
    if (ok) tsu_source_zone_warn(&zone, &scenario->ensemble.recurrence, "/ensemble/source_zone", warnings);
    tsu_source_zone_close(&zone);
    double moment_per_m = 0;
    for (const struct tsu_fault *f = source->faults; f < source->faults + source->n_faults; f++)
        moment_per_m += f->rigidity_pa * f->length_km * f->width_km * 1e6;
    double slip_m = tsu_moment_of_mw(scenario->ensemble.recurrence.max_mw) / moment_per_m;
    for (struct tsu_fault *f = source->faults; f < source->faults + source->n_faults; f++)
        f->slip_m = slip_m, f->rupture_time_s = f->rise_time_s = 0, f->mw = tsu_faults_mw(f, 1);
    return ok && (slip_m <= TSU_MOST_SLIP_M ||
                  tsu_fail(err, TSU_INVALID, "/ensemble/source_zone/max_mw",
                           "the zone is far too small for Mw %g, which would be %.0f m of slip on all of it",
                           scenario->ensemble.recurrence.max_mw, slip_m));
}

bool tsu_ensemble_settle(struct tsu_scenario *scenario, const struct tsu_grid *grid, struct tsu_warnings *warnings,
                         struct tsu_error *err) {
    struct tsu_ensemble *ensemble = &scenario->ensemble;
    enum tsu_source_kind kind = scenario->source.kind;
    if (scenario->output.snapshot_interval_min > 0)
        return tsu_fail(err, TSU_INVALID, "/output/snapshot_interval_min",
                        "an ensemble has no snapshots: run one of its members alone for those");
    if (ensemble->listed ? kind > TSU_EARTHQUAKE : kind != (ensemble->of_zone ? TSU_FAULTS : TSU_EARTHQUAKE))
        return tsu_fail(err, TSU_INVALID, "/source", "%s",
                        ensemble->listed    ? "expected faults or an earthquake as the source of an ensemble"
                        : ensemble->of_zone ? "expected a source zone's patches: faults, unit sources or a bank"
                                            : "members can be drawn only around an earthquake or from a source_zone: "
                                              "list any faults in members instead");
    if (!tsu_ensemble_settle_results(scenario, warnings, err)) return false;
    if (ensemble->listed) return settle_listed(scenario, grid, warnings, err);
    if (ensemble->of_zone) return settle_zone(scenario, warnings, err);
    tsu_spread_fill_defaults(&ensemble->spread, &scenario->source.earthquake);
    return true;
}

bool tsu_member_maker_open(const struct tsu_scenario *scenario, const struct tsu_fault *earthquake_fault,
                           struct tsu_member_maker *maker, struct tsu_error *err) {
    *maker = (struct tsu_member_maker){.scenario = scenario, .earthquake_fault = *earthquake_fault};
    return !scenario->ensemble.of_zone ||
           tsu_source_zone_open(scenario->source.faults, scenario->source.n_faults, &maker->zone, err);
}

void tsu_member_maker_close(struct tsu_member_maker *maker) { tsu_source_zone_close(&maker->zone); }

static bool draw_from_zone(const struct tsu_member_maker *maker, struct tsu_sampling draw,
                           struct tsu_ensemble_member *member, struct tsu_error *err) {
    const struct tsu_ensemble *ensemble = &maker->scenario->ensemble;
    size_t count = (size_t)maker->zone.count;
    struct tsu_zone_event event = tsu_zone_event_by_law(&maker->zone, &ensemble->recurrence, draw, ensemble->count);
    struct tsu_weighted *room = calloc(count, sizeof *room);
    double *slip_m = calloc(count, sizeof *slip_m);
    struct tsu_source *source = &member->source;
    *source = (struct tsu_source){.kind = TSU_FAULTS, .faults = malloc(count * sizeof *source->faults)};
    bool ok = (room && slip_m && source->faults) || tsu_no_memory(err, "a member's faults");
    if (ok) tsu_zone_slip(&maker->zone, event, draw, room, slip_m);
    for (size_t k = 0; ok && k < count; k++) {
        if (slip_m[k] == 0) continue;
        struct tsu_fault *fault = &source->faults[source->n_faults++];
        *fault = maker->scenario->source.faults[k];
        fault->slip_m = slip_m[k], fault->mw = tsu_faults_mw(fault, 1);
    }
    member->annual_rate = event.annual_rate, member->weight = event.annual_rate / ensemble->annual_rate;
    free(room);
    free(slip_m);
    return ok;
}

bool tsu_ensemble_member(const struct tsu_member_maker *maker, int k, bool in_full, struct tsu_ensemble_member *member,
                         struct tsu_error *err) {
    const struct tsu_scenario *scenario = maker->scenario;
    const struct tsu_ensemble *ensemble = &scenario->ensemble;
    if (ensemble->listed) {
        const struct tsu_source *source = &ensemble->members[k].source;
        *member = ensemble->members[k];
        member->whole = source->n_faults == 1 ? source->faults[0] : tsu_fault_blank();
        return copy_faults(source->faults, source->n_faults, &member->source, err);
    }
    *member = (struct tsu_ensemble_member){.weight = 1.0 / ensemble->count,
                                           .annual_rate = ensemble->annual_rate / ensemble->count,
                                           .whole = tsu_fault_blank(),
                                           .mw = NAN};
    struct tsu_spread spread = ensemble->spread;
    if (!in_full) spread.slip = 0;
    struct tsu_sampling draw = {(uint64_t)ensemble->seed, k, &spread, scenario->physics.size_by_mechanism};
    if (ensemble->of_zone) return draw_from_zone(maker, draw, member, err);
    member->at = scenario->source.earthquake.at, member->mw = scenario->source.earthquake.mw;
    if (!tsu_sample_fault(draw, &scenario->source.earthquake, &maker->earthquake_fault, &member->whole, &member->plane,
                          err))
        return tsu_fail_within(err, "member %d: ", k);
    struct tsu_fault parts[TSU_PARTS] = {member->whole};
    int count = spread.slip > 0 ? tsu_sample_slip(draw, &member->whole, parts) : 1;
    return copy_faults(parts, count, &member->source, err);
}

struct tsu_rules tsu_member_rules(const struct tsu_scenario *scenario, const struct tsu_ensemble_member *member) {
    bool usual = !scenario->rules.given && !isnan(member->mw) && scenario->physics.coastal_height == TSU_FROM_STRETCH;
    return usual ? tsu_default_rules(&scenario->levels) : scenario->rules;
}

/* Longitudes are taken within half a turn of the first box's. */
static struct tsu_box box_around(struct tsu_box a, struct tsu_box b) {
    double turn_deg = 360 * round((a.west_deg + a.east_deg - b.west_deg - b.east_deg) / 720);
    double west_deg = fmin(a.west_deg, b.west_deg + turn_deg), east_deg = fmax(a.east_deg, b.east_deg + turn_deg);
    return (struct tsu_box){west_deg, fmin(east_deg, west_deg + 360), fmin(a.south_deg, b.south_deg),
                            fmax(a.north_deg, b.north_deg)};
}

struct survey {
    struct tsu_box box;
    double fault_node_pairs;    /* of all members together */
    double stage_bytes, slip_m; /* the most that any one needs, and has */
};

static bool survey_members(const struct tsu_scenario *scenario, const struct tsu_plan *plan, struct survey *most,
                           struct tsu_error *err) {
    *most = (struct survey){.box = plan->source_box};
    const struct tsu_ensemble *ensemble = &scenario->ensemble;
    int parts = !ensemble->listed && !ensemble->of_zone && ensemble->spread.slip > 0 ? TSU_PARTS : 1;
    struct tsu_member_maker maker;
    bool ok = tsu_member_maker_open(scenario, &plan->earthquake_fault, &maker, err);
    for (int k = 0; ok && k < scenario->ensemble.count; k++) {
        struct tsu_ensemble_member member;
        if ((ok = tsu_ensemble_member(&maker, k, false, &member, err))) {
            const struct tsu_fault *faults = member.source.faults;
            int count = member.source.n_faults;
            struct tsu_rupture_span timing = tsu_rupture_span_of(faults, count, &plan->mesh.lattice);
            most->box = box_around(most->box,
                                   tsu_box_grow(tsu_faults_box(faults, count), 3 * tsu_faults_size_m(faults, count)));
            most->fault_node_pairs += parts * tsu_fault_node_pairs(faults, count, &plan->mesh.lattice, &timing);
            for (int n = 0; n < count; n++) most->slip_m = fmax(most->slip_m, faults[n].slip_m * (parts > 1 ? 3 : 1));
            most->stage_bytes = fmax(most->stage_bytes, timing.bytes);
        }
        free(member.source.faults);
    }
    tsu_member_maker_close(&maker);
    return ok;
}

/* The scenario's own source is not run, so some of what was assumed for it does not hold. */
static void pass_on_warnings(const struct tsu_ensemble *ensemble, const struct tsu_warnings *all,
                             struct tsu_warnings *warnings) {
    for (const struct tsu_warning *w = all->items; w < all->items + all->count; w++) {
        bool of_source = strncmp(w->pointer, "/source", strlen("/source")) == 0;
        if (ensemble->listed && of_source) continue;
        if (strcmp(w->code, "size_assumed") == 0)
            tsu_warn(warnings, w->code, w->pointer, "each member's size and slip are assumed from its magnitude");
        else if (strcmp(w->code, "plane_assumed") != 0 || ensemble->spread.other_plane == 0)
            tsu_warn(warnings, w->code, w->pointer, "%s", w->detail);
    }
}

/* A higher wave is faster in the nonlinear equations, so their step is that of the member that slips most. */
static bool settle_step(struct tsu_scenario *scenario, const struct tsu_grid *grid, const struct tsu_plan *own,
                        double slip_m, struct tsu_error *err) {
    if (scenario->physics.equations != TSU_NONLINEAR || !isnan(scenario->physics.time_step_s)) return true;
    int count;
    struct tsu_fault fault = *tsu_plan_faults(own, scenario, &count);
    struct tsu_scenario largest = *scenario;
    struct tsu_plan plan;
    fault.slip_m = slip_m;
    largest.source = (struct tsu_source){.kind = TSU_FAULTS, .faults = &fault, .n_faults = 1};
    if (!tsu_plan_make(&largest, grid, NULL, 0, &plan, &(struct tsu_warnings){0}, err)) return false;
    scenario->physics.time_step_s = plan.time_step_s;
    return true;
}

static double flooding_nodes(const struct tsu_scenario *scenario, const struct tsu_plan *plan) {
    struct tsu_areas areas = tsu_areas_of(scenario, plan);
    double nodes = 0;
    for (int k = 0; scenario->output.fields && k < areas.count; k++)
        nodes += (double)tsu_nodes(&areas.items[k].lattice);
    return nodes;
}

bool tsu_ensemble_plan(struct tsu_scenario *scenario, const struct tsu_grid *grid,
                       const struct tsu_flood_grids *flood_grids, int n_pois, struct tsu_plan *plan,
                       struct tsu_warnings *warnings, struct tsu_error *err) {
    struct tsu_ensemble *ensemble = &scenario->ensemble;
    struct tsu_warnings all = {0};
    struct survey most;
    if (!tsu_plan_make(scenario, grid, NULL, n_pois, plan, &all, err) || !survey_members(scenario, plan, &most, err))
        return false;
    ensemble->box = most.box, all.count = 0;
    if (!settle_step(scenario, grid, plan, most.slip_m, err) ||
        !tsu_plan_make(scenario, grid, NULL, n_pois, plan, &all, err) ||
        !tsu_plan_flooding(scenario, flood_grids, n_pois, plan, &all, err))
        return false;
    pass_on_warnings(ensemble, &all, warnings);

    double nodes = (double)tsu_nodes(&plan->mesh.lattice), samples = (double)plan->samples * n_pois;
    double mapped = scenario->output.fields ? nodes : 0, flooding = flooding_nodes(scenario, plan);
    plan->members = ensemble->count;
    int n_maps = ensemble->n_heights + 2 + 2 * ensemble->n_return_periods;
    plan->member_bytes = 2 * samples + BYTES_PER_POINT * n_pois + BYTES_PER_MEMBER + FLOOD_BYTES_PER_NODE * flooding +
                         (BYTES_PER_NODE + (tsu_is_study(ensemble) ? STUDY_BYTES_PER_NODE : 0)) * mapped +
                         (scenario->output.shoreline ? SHORE_BYTES_PER_NODE * nodes : 0);
    plan->output_bytes = 4 * (5 * samples + n_maps * mapped + (3 + ensemble->n_return_periods) * flooding) +
                         3000.0 * n_pois + plan->members * (plan->member_bytes + CELL_BYTES * n_pois + HEAD_BYTES);
    plan->cell_steps *= plan->members, plan->hierarchy.cell_steps *= plan->members;
    plan->fault_node_pairs = most.fault_node_pairs;
    plan->memory_bytes += most.stage_bytes - plan->timing.bytes + 4 * nodes; /* with the depths that stay on a card */
    return true;
}
