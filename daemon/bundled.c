#include "daemon/bundled.h"

#define EMBED(symbol, file)                                                                                            \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" TSU_ETC "/" file "\"\n" #symbol "_end:\n.popsection");    \
    extern const char(symbol)[] __attribute__((visibility("hidden"))),                                                 \
        symbol##_end[] __attribute__((visibility("hidden")))

EMBED(bundled_grid, "etopo5.nc");
EMBED(bundled_pois, "default-pois.json");

static struct tsu_span between(const char *start, const char *end) {
    return (struct tsu_span){start, (uintptr_t)end - (uintptr_t)start};
}

bool tsu_bundled_install(struct tsu_api *api, struct tsu_error *err) {
    return tsu_api_install_defaults(api, between(bundled_grid, bundled_grid_end),
                                    between(bundled_pois, bundled_pois_end), err) ||
           tsu_fail_within(err, "cannot store the bundled grid and points: ");
}
