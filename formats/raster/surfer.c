/* Golden Software's Surfer grids: version 6 as text and as binary, and version 7. Rows run from the south. */
#include "formats/raster/import.h"

#include <stdint.h>
#include <string.h>

static const double BLANK = 1.70141e38;

static float unblanked(double value, double blank) {
    return value == blank || !(fabs(value) < 0.9999 * BLANK) ? NAN : (float)value;
}

static bool take(struct tsu_span *rest, void *into, size_t size, struct tsu_error *err) {
    if (rest->size < size) return tsu_fail(err, TSU_INVALID, "", "the Surfer grid is truncated within its header");
    if (into) memcpy(into, rest->at, size);
    rest->at += size, rest->size -= size;
    return true;
}

static bool read_values(struct tsu_span data, size_t width, double blank, struct tsu_grid_writer *writer,
                        struct tsu_error *err) {
    const struct tsu_lattice *lattice = &writer->grid.lattice;
    for (int j = 0; j < lattice->ny; j++) {
        for (int i = 0; i < lattice->nx; i++, data.at += width) {
            float narrow;
            double wide;
            memcpy(width == sizeof narrow ? (void *)&narrow : (void *)&wide, data.at,
                   width == sizeof narrow ? sizeof narrow : sizeof wide);
            writer->row_m[i] = unblanked(width == sizeof narrow ? narrow : wide, blank);
        }
        if (!tsu_grid_writer_put(writer, err)) return false;
    }
    return true;
}

static bool check_size(struct tsu_span data, double nx, double ny, size_t width, struct tsu_error *err) {
    return nx * ny * (double)width <= (double)data.size ||
           tsu_fail(err, TSU_INVALID, "",
                    "the Surfer grid is truncated: %.0f by %.0f nodes need %.0f bytes, and %zu came", nx, ny,
                    nx * ny * (double)width, data.size);
}

bool tsu_surfer_6_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err) {
    struct tsu_span rest = input.bytes;
    uint16_t size[2];
    struct tsu_box box;
    return take(&rest, NULL, 4, err) && take(&rest, size, sizeof size, err) && take(&rest, &box, sizeof box, err) &&
           take(&rest, NULL, 2 * sizeof(double), err) && check_size(rest, size[0], size[1], sizeof(float), err) &&
           tsu_grid_writer_begin(writer, size[0], size[1], box, err) &&
           read_values(rest, sizeof(float), BLANK, writer, err);
}

/* Moves to the content of the next section with this tag. */
static bool find_section(struct tsu_span *rest, const char *tag, uint32_t *size, struct tsu_error *err) {
    for (;;) {
        bool found = tsu_span_starts(*rest, tag);
        if (!take(rest, NULL, 4, err) || !take(rest, size, sizeof *size, err)) return false;
        if (found) return true;
        if (!take(rest, NULL, *size, err)) return false;
    }
}

bool tsu_surfer_7_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err) {
    struct tsu_span rest = input.bytes;
    struct {
        int32_t ny, nx;
        double west, south, dlon, dlat, min, max, rotation, blank;
    } g;
    uint32_t size;
    if (!find_section(&rest, "GRID", &size, err) || !take(&rest, &g, sizeof g, err) ||
        !take(&rest, NULL, size - sizeof g, err) || !find_section(&rest, "DATA", &size, err))
        return false;
    struct tsu_box box = {g.west, g.west + (g.nx - 1.0) * g.dlon, g.south, g.south + (g.ny - 1.0) * g.dlat};
    return check_size(rest, g.nx, g.ny, sizeof(double), err) && tsu_grid_writer_begin(writer, g.nx, g.ny, box, err) &&
           read_values(rest, sizeof(double), g.blank, writer, err);
}

static bool next_number(struct tsu_span *rest, struct tsu_span file, double *number, struct tsu_error *err) {
    struct tsu_span word;
    if (!tsu_next_word(rest, &word))
        return tsu_fail(err, TSU_INVALID, "", "the Surfer grid is truncated: it has fewer values than its header says");
    *number = NAN;
    if (tsu_span_number(word, number) || tsu_span_is(word, "nan")) return true;
    size_t line = 1;
    for (const char *at = file.at; at < word.at; at++) line += *at == '\n';
    return tsu_fail(err, TSU_INVALID, "", "line %zu: expected a number, got \"%.*s\"", line, TSU_SPAN_ARGS(word));
}

bool tsu_surfer_text_read(struct tsu_grid_input input, struct tsu_grid_writer *writer, struct tsu_error *err) {
    struct tsu_span rest = input.bytes, word;
    double header[8], value;
    tsu_next_word(&rest, &word);
    for (size_t k = 0; k < TSU_COUNT(header); k++)
        if (!next_number(&rest, input.bytes, &header[k], err)) return false;
    if (!check_size(rest, header[0], header[1], 2, err) ||
        !tsu_grid_writer_begin(writer, header[0], header[1],
                               (struct tsu_box){header[2], header[3], header[4], header[5]}, err))
        return false;
    for (int j = 0; j < writer->grid.lattice.ny; j++) {
        for (int i = 0; i < writer->grid.lattice.nx; i++) {
            if (!next_number(&rest, input.bytes, &value, err)) return false;
            writer->row_m[i] = unblanked(value, BLANK);
        }
        if (!tsu_grid_writer_put(writer, err)) return false;
    }
    return !tsu_next_word(&rest, &word) ||
           tsu_fail(err, TSU_INVALID, "", "the Surfer grid has more values than its header says");
}
