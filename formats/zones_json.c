#include "formats/result_json.h"

/* A zone is like its highest point, and is complete only once all of its points are. */
static json_t *add_point(json_t *zone, const json_t *result, enum tsu_levels scheme) {
    json_t *own = json_object_get(result, "coastal_m"), *others = json_object_get(zone, "coastal_m");
    double coastal_m = fmax(json_is_number(own) ? json_number_value(own) : NAN,
                            json_is_number(others) ? json_number_value(others) : NAN);
    bool complete =
        json_is_true(json_object_get(zone, "complete")) && json_is_true(json_object_get(result, "complete"));
    zone = tsu_json_set(zone, "level", tsu_json_text(tsu_level(scheme, coastal_m, complete)));
    zone = tsu_json_set(zone, "coastal_m", tsu_json_number(coastal_m));
    zone = tsu_json_set(zone, "complete", json_boolean(complete));
    if (json_is_string(json_object_get(result, "level"))) return zone;
    json_t *unassessed = json_incref(json_object_get(zone, "unassessed"));
    return tsu_json_set(zone, "unassessed", tsu_json_append(unassessed, json_incref(json_object_get(result, "id"))));
}

json_t *tsu_zones_write(const struct tsu_scenario *scenario, const json_t *results) {
    json_t *by_name = json_object(), *zone;
    for (int p = 0; p < scenario->pois.count; p++) {
        const struct tsu_poi *poi = &scenario->pois.items[p];
        if (!poi->zone || !poi->coastal) continue;
        zone = json_incref(json_object_get(by_name, poi->zone));
        if (!zone) zone = json_pack("{ss sb s[]}", "zone", poi->zone, "complete", true, "unassessed");
        by_name =
            tsu_json_set(by_name, poi->zone, add_point(zone, json_array_get(results, (size_t)p), scenario->levels));
    }
    json_t *zones = by_name ? json_array() : NULL;
    const char *name;
    json_object_foreach(by_name, name, zone) zones = tsu_json_append(zones, json_incref(zone));
    json_decref(by_name);
    return zones;
}
