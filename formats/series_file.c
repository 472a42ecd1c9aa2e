#include "formats/series_file.h"

#include <string.h>

_Static_assert(sizeof(struct tsu_series_header) == 24, "the stored layout");

struct tsu_series_header tsu_series_header(int n_pois, int n_samples, double interval_s) {
    return (struct tsu_series_header){{'T', 'S', 'U', 'S', 'E', 'R', 'I', '1'}, n_pois, n_samples, interval_s};
}

bool tsu_series_open(const char *path, struct tsu_series *series, struct tsu_error *err) {
    struct tsu_span bytes;
    if (!tsu_file_map(path, &bytes, err)) return false;
    const struct tsu_series_header *header = (const void *)bytes.at, known = tsu_series_header(0, 0, 0);
    if (bytes.size < sizeof *header || memcmp(header->magic, known.magic, sizeof known.magic) != 0 ||
        bytes.size - sizeof *header != (size_t)header->n_pois * (size_t)header->n_samples * sizeof(float)) {
        tsu_file_unmap(&bytes);
        return tsu_fail(err, TSU_IO, "", "the job's stored series are damaged");
    }
    *series = (struct tsu_series){*header, (const void *)(header + 1), bytes};
    return true;
}

void tsu_series_close(struct tsu_series *series) { tsu_file_unmap(&series->bytes); }
