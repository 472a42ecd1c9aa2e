/* easyWave's point file: ID LON LAT [FLAG] on each line, where flag 0 turns Green's law off. */
#include "formats/readers.h"
#include "formats/scenario_json.h"

#include <stdlib.h>

static json_t *read_line(struct tsu_span line, struct tsu_error *err) {
    struct tsu_span rest = line, id, word;
    double numbers[3] = {0, 0, 1};
    int count = 0;
    tsu_next_word(&rest, &id);
    while (tsu_next_word(&rest, &word) && count < 3 && tsu_span_number(word, &numbers[count])) count++;
    if (word.size || count < 2 || (numbers[2] != 0 && numbers[2] != 1)) {
        tsu_error_set(
            err, TSU_INVALID, "",
            "expected ID LON LAT and perhaps a flag 0 or 1, with spaces between them and none in the id, got \"%.*s\"",
            TSU_SPAN_ARGS(line));
        return NULL;
    }
    json_t *poi = json_pack("{ss% sf sf sb}", "id", id.at, id.size, "lon", numbers[0], "lat", numbers[1], "coastal",
                            numbers[2] != 0);
    if (!poi)
        tsu_error_set(err, TSU_INVALID, "", "the id \"%.*s\" is not UTF-8: save the file as UTF-8", TSU_SPAN_ARGS(id));
    return poi;
}

/* Turns an error about the list's nth point into one about its line. */
static bool blame_line(struct tsu_lines lines, struct tsu_error *err) {
    if (!err->pointer[0]) return false;
    struct tsu_span line;
    for (long n = strtol(err->pointer + 1, NULL, 10); n >= 0; n--) tsu_next_line(&lines, &line);
    err->pointer[0] = '\0';
    return tsu_fail_within(err, "line %d: ", lines.number);
}

bool tsu_easywave_pois_read(struct tsu_span file, int most, struct tsu_pois *pois, struct tsu_error *err) {
    struct tsu_lines start;
    if (!tsu_lines_open(file, &start, err)) return false;
    struct tsu_lines lines = start;
    json_t *list = json_array();
    bool ok = true;
    for (struct tsu_span line; ok && tsu_next_line(&lines, &line);) {
        if (json_array_size(list) == (size_t)most)
            ok = tsu_fail(err, TSU_INVALID, "", "expected at most %d points, got more", most);
        json_t *poi = ok ? read_line(line, err) : NULL;
        ok = poi ? json_array_append_new(list, poi) == 0 || tsu_no_memory(err, "the points")
                 : tsu_fail_within(err, "line %d: ", lines.number);
    }
    if (ok && !json_array_size(list))
        ok = tsu_fail(err, TSU_INVALID, "", "expected a file of points, got one with none");
    ok = ok && (tsu_pois_read(list, most, pois, err) || blame_line(start, err));
    json_decref(list);
    return ok;
}
