/* Users' files, recognised by their content. */
#pragma once
#include "formats/text.h"
#include "model/scenario.h"

/* Outputs start empty, and are the caller's to free even after a failure. Errors name the line. */
bool tsu_source_file_read(struct tsu_span file, int most_faults, struct tsu_source *source,
                          struct tsu_warnings *warnings, struct tsu_error *err);
bool tsu_poi_file_read(struct tsu_span file, int most, struct tsu_pois *pois, struct tsu_error *err);

/* Grids are read by a worker (raster/import.h). Telling one takes only its first bytes. */
enum tsu_grid_format { TSU_NOT_A_GRID, TSU_SURFER_TEXT, TSU_SURFER_6, TSU_SURFER_7, TSU_NETCDF_CLASSIC, TSU_NETCDF_4 };
enum tsu_grid_format tsu_grid_format_of(struct tsu_span file);

/* One reader for each format. */
bool tsu_easywave_faults_read(struct tsu_span file, int most, struct tsu_source *source, struct tsu_warnings *warnings,
                              struct tsu_error *err);
bool tsu_easywave_pois_read(struct tsu_span file, int most, struct tsu_pois *pois, struct tsu_error *err);
