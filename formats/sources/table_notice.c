#include "formats/sources/table_notice.h"

#include "formats/table/body.h"
#include "formats/table/cell.h"
#include "formats/table/columns.h"
#include "formats/table/position.h"

enum {
    ID = TSU_OWN_COLUMNS,
    TIME,
    DEPTH,
    MAGNITUDE,
    SCALE,
    CONTRIBUTOR,
    AUTHOR,
    PLACE,
    TYPE,
    STATUS,
    UPDATED,
    STRIKE,
    COLUMNS
};

static const struct tsu_column columns[COLUMNS] = {
    TSU_POSITION_COLUMNS("", ""),
    [ID] = {"eventid publicid id", NULL, false},
    [TIME] = {"origintime time timeutc datetime", NULL, false},
    [DEPTH] = {"depth", tsu_length_units, false},
    [MAGNITUDE] = {"magnitude mag", NULL, false},
    [SCALE] = {"magtype magnitudetype", NULL, false},
    [CONTRIBUTOR] = {"contributor net agency", NULL, false},
    [AUTHOR] = {"author catalog", NULL, false},
    [PLACE] = {"eventlocationname place region", NULL, false},
    [TYPE] = {"eventtype type", NULL, false},
    [STATUS] = {"status", NULL, false},
    [UPDATED] = {"updated modificationtime", NULL, false},
    [STRIKE] = {"strike", NULL, false}, /* which marks a table of faults */
};

/* Every source file is asked about, and seeking a header where there is none takes milliseconds. So this first looks
 * for the letters of a magnitude's heading. */
bool tsu_is_table_of_notices(struct tsu_span text) {
    struct tsu_table t;
    return tsu_span_find(text, "mag", NULL) && tsu_table_open(text, columns, COLUMNS, &t) && t.place[TIME] >= 0 &&
           t.place[MAGNITUDE] >= 0 && (t.place[ID] >= 0 || t.place[SCALE] >= 0) && t.place[STRIKE] < 0;
}

static void copy_cell(const struct tsu_table *t, int column, char *array, size_t size) {
    json_t *text = tsu_table_text(t, column);
    tsu_notice_set(array, size, tsu_span_or_empty(json_string_value(text)));
    json_decref(text);
}
#define COPY_CELL(table, column, array) copy_cell(table, column, array, sizeof(array))

/* A service leaves out what it does not know yet. */
static bool read_number(const struct tsu_table *t, int column, double *number, struct tsu_error *err) {
    struct tsu_span cell = tsu_table_cell(t, column);
    return tsu_cell_is_missing(cell) || tsu_cell_number(cell, number) ||
           tsu_fail(err, TSU_INVALID, "", "expected a number under \"%.*s\", got \"%.*s\"",
                    TSU_SPAN_ARGS(t->header.cells[t->place[column]]), TSU_SPAN_ARGS(cell));
}

static bool read_row(const struct tsu_table *t, struct tsu_notice *n, struct tsu_error *err) {
    if (t->row.count <= t->place[MAGNITUDE] + (t->place[MAGNITUDE] + 1 < tsu_row_filled(&t->header)) &&
        !t->lines.rest.size)
        return tsu_fail(err, TSU_INVALID, "", "expected %d cells, got %d: the file is truncated",
                        tsu_row_filled(&t->header), t->row.count);
    bool located = tsu_table_cell(t, TSU_LON_COLUMN).size || tsu_table_cell(t, TSU_LAT_COLUMN).size;
    if ((located && !tsu_table_position(t, &n->at.lon, &n->at.lat, err)) ||
        !read_number(t, DEPTH, &n->at.depth_km, err) || !read_number(t, MAGNITUDE, &n->magnitude, err))
        return false;
    if (t->headings[DEPTH].factor > 0) n->at.depth_km *= t->headings[DEPTH].factor / 1e3;
    char time[sizeof n->unread_time];
    COPY_CELL(t, TIME, time);
    tsu_notice_set_time(n, time);
    COPY_CELL(t, UPDATED, time);
    tsu_notice_set_updated(n, time);
    COPY_CELL(t, ID, n->id);
    COPY_CELL(t, SCALE, n->magnitude_type);
    COPY_CELL(t, tsu_table_cell(t, CONTRIBUTOR).size ? CONTRIBUTOR : AUTHOR, n->agency);
    COPY_CELL(t, PLACE, n->place);
    COPY_CELL(t, TYPE, n->type);
    if (tsu_span_is(tsu_table_cell(t, STATUS), "deleted")) TSU_NOTICE_SET(n->type, "not existing");
    return true;
}

bool tsu_table_notices_read(struct tsu_span text, struct tsu_notice_sink sink, struct tsu_error *err) {
    struct tsu_table t;
    struct tsu_warnings unreported = {0};
    tsu_table_open(text, columns, COLUMNS, &t);
    for (int c = 0; c <= MAGNITUDE; c++)
        if (!tsu_table_check_column(&t, c, "", &unreported, err)) return false;
    for (;;) {
        struct tsu_notice notice = tsu_notice_blank();
        if (!tsu_table_next(&t, "", &unreported, err)) return tsu_fail_at_line(err, t.row.line);
        if (!t.row.count) return true;
        if (!read_row(&t, &notice, err)) return tsu_fail_at_line(err, t.row.line);
        if (!tsu_notice_deliver(&notice, sink, err)) return false;
    }
}
