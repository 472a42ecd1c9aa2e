#include "model/coast/stretch.h"

/* A node's weight falls off as a Gaussian of its distance by water, and as the square of its depth in shallow water.
 * With these values heights agree between grids, and score as well against tide gauges as any that were tried. */
static const float REACH_KM = 62, DEVIATION_KM = 35, RESOLVED_DEPTH_M = 100;
static const float SQUARE_KM = 28; /* one node stands for each square of this side */

/* A finer mesh is searched in strides of at least this length, so a search costs the same on any mesh. */
static const float STRIDE_KM = 5.5f;
enum { HALF = 12, SIDE = 2 * HALF + 1, MIDDLE = HALF * SIDE + HALF, SQUARES_ACROSS = 5, FEWEST_FOUND = 8 };

/* The places that are searched form a square of SIDE by SIDE, with the starting node in its middle. */
struct search {
    const struct tsu_bathymetry *bathymetry;
    int i, j, stride_i, stride_j;
    float dx_km, dy_km; /* from one place to the next */
    float scale;        /* of all lengths; above 1 on a mesh whose cells are larger than a square */
    float distance_km[SIDE * SIDE];
    short found[SIDE * SIDE];
    int n_found;
    bool by_coast;
};

static int column_of(const struct search *s, int place) {
    int i = s->i + (place % SIDE - HALF) * s->stride_i;
    return s->bathymetry->mesh.wraps ? tsu_mod(i, s->bathymetry->mesh.lattice.nx) : i;
}

static int row_of(const struct search *s, int place) { return s->j + (place / SIDE - HALF) * s->stride_j; }

static float depth_at_m(const struct search *s, int place) {
    return tsu_bathymetry_depth_m(s->bathymetry, column_of(s, place), row_of(s, place));
}

/* Whether there is water all the way to the next place east, west, north or south. */
static inline __attribute__((always_inline)) bool is_open(struct search *s, int place, int east, int north) {
    const struct tsu_mesh *mesh = &s->bathymetry->mesh;
    int i = column_of(s, place), j = row_of(s, place);
    for (int k = east ? s->stride_i : s->stride_j; k > 0; k--) {
        i += east, j += north;
        if (mesh->wraps && (i < 0 || i >= mesh->lattice.nx)) i = tsu_mod(i, mesh->lattice.nx);
        if (i < 0 || i >= mesh->lattice.nx || j < 0 || j >= mesh->lattice.ny) return false;
        float depth_m = tsu_bathymetry_depth_m(s->bathymetry, i, j);
        s->by_coast |= depth_m < RESOLVED_DEPTH_M;
        if (!(depth_m > 0)) return false;
    }
    return true;
}

/* A queue of the places whose distance has fallen. */
struct frontier {
    short places[SIDE * SIDE];
    bool queued[SIDE * SIDE];
    int first, count;
};

static inline void reach(struct search *s, struct frontier *frontier, int place, float distance_km) {
    if (distance_km >= s->distance_km[place] || distance_km >= s->scale * REACH_KM) return;
    if (isinf(s->distance_km[place])) s->found[s->n_found++] = (short)place;
    s->distance_km[place] = distance_km;
    if (frontier->queued[place]) return;
    frontier->queued[place] = true;
    frontier->places[(frontier->first + frontier->count++) % (SIDE * SIDE)] = (short)place;
}

/* A diagonal step is allowed where the way round one of its corners is open. */
static void step_from(struct search *s, struct frontier *frontier, int place) {
    int x = place % SIDE, y = place / SIDE;
    if (x == 0 || y == 0 || x == SIDE - 1 || y == SIDE - 1) return;
    float here_km = s->distance_km[place], diagonal_km = sqrtf(s->dx_km * s->dx_km + s->dy_km * s->dy_km);
#pragma GCC unroll 4
    for (int side = 0; side < 4; side++) {
        int east = (side == 0) - (side == 1), north = (side == 2) - (side == 3), next = place + east + north * SIDE;
        if (!is_open(s, place, east, north)) continue;
        reach(s, frontier, next, here_km + (east ? s->dx_km : s->dy_km));
        for (int turn = -1; turn <= 1; turn += 2) {
            int beyond = next + turn * (east ? SIDE : 1);
            if (here_km + diagonal_km < s->distance_km[beyond] && is_open(s, next, east ? 0 : turn, east ? turn : 0))
                reach(s, frontier, beyond, here_km + diagonal_km);
        }
    }
}

static void search_with(struct search *s, float stride_km) {
    const struct tsu_lattice *lattice = &s->bathymetry->mesh.lattice;
    double per_deg_km = TSU_EARTH_RADIUS_M / 1e3 * TSU_RAD_PER_DEG, cell_y_km = per_deg_km * lattice->dlat_deg;
    double cell_x_km = per_deg_km * lattice->dlon_deg * cos(tsu_lat_at(lattice, s->j) * TSU_RAD_PER_DEG);
    s->stride_i = (int)fmin(ceil(stride_km / cell_x_km), lattice->nx);
    s->stride_j = (int)fmin(ceil(stride_km / cell_y_km), lattice->ny);
    s->dx_km = (float)(s->stride_i * cell_x_km), s->dy_km = (float)(s->stride_j * cell_y_km);
    s->scale = fmaxf(fmaxf(s->dx_km, s->dy_km) / SQUARE_KM, 1);
    s->n_found = 0;
    for (int place = 0; place < SIDE * SIDE; place++) s->distance_km[place] = INFINITY;
    struct frontier frontier = {0};
    for (reach(s, &frontier, MIDDLE, 0); frontier.count; frontier.count--, frontier.first++) {
        int place = frontier.places[frontier.first % (SIDE * SIDE)];
        step_from(s, &frontier, place);
        frontier.queued[place] = false;
    }
}

/* Long strides cannot leave a narrow harbour or fjord, so shorter ones first lead to the deepest water near it. */
static void search_open_water(struct search *s) {
    search_with(s, STRIDE_KM);
    if (s->n_found >= FEWEST_FOUND || (s->stride_i == 1 && s->stride_j == 1)) return;
    for (int shift = 8; shift > 0; shift -= 2) {
        search_with(s, STRIDE_KM / (float)(1 << shift));
        int deepest = MIDDLE;
        for (int k = 0; k < s->n_found; k++)
            if (depth_at_m(s, s->found[k]) >= depth_at_m(s, deepest)) deepest = s->found[k];
        s->i = column_of(s, deepest), s->j = row_of(s, deepest);
    }
    search_with(s, STRIDE_KM);
}

struct square {
    float weight, x, y; /* the sum of its places' weights, and of their weighted positions */
    float best;         /* how well `place` stands for it */
    int place;
};

/* A place's position from the middle, in squares, and how well the grid resolves it. */
struct sample {
    float x, y, resolved;
    int square;
};

static struct sample sample_at(const struct search *s, int place) {
    int east = place % SIDE - HALF, north = place / SIDE - HALF, half = SQUARES_ACROSS / 2;
    float x = (float)east * s->dx_km / (s->scale * SQUARE_KM), y = (float)north * s->dy_km / (s->scale * SQUARE_KM);
    float resolved = fminf(depth_at_m(s, place) / RESOLVED_DEPTH_M, 1);
    return (struct sample){x, y, resolved * resolved, ((int)lrintf(y) + half) * SQUARES_ACROSS + (int)lrintf(x) + half};
}

/* Each square is stood for by a place in resolved water near its centre of weight. */
static void weigh_squares(const struct search *s, struct square *squares) {
    struct sample samples[SIDE * SIDE];
    for (int k = 0; k < s->n_found; k++) {
        struct sample at = samples[k] = sample_at(s, s->found[k]);
        float deviations = s->distance_km[s->found[k]] / (s->scale * DEVIATION_KM);
        float weight = at.resolved * expf(-deviations * deviations / 2);
        struct square *square = &squares[at.square];
        square->weight += weight, square->x += weight * at.x, square->y += weight * at.y;
    }
    for (int k = 0; k < s->n_found; k++) {
        struct square *square = &squares[samples[k].square];
        float x = samples[k].x - square->x / square->weight, y = samples[k].y - square->y / square->weight;
        float merit = samples[k].resolved / (0.1f + x * x + y * y);
        if (merit > square->best) square->best = merit, square->place = s->found[k];
    }
}

struct tsu_stretch tsu_stretch_around(const struct tsu_bathymetry *bathymetry, int i, int j) {
    struct search s = {.bathymetry = bathymetry, .i = i, .j = j};
    search_open_water(&s);
    if (!s.by_coast) return tsu_stretch_of_node(bathymetry, i, j);
    struct square squares[SQUARES_ACROSS * SQUARES_ACROSS] = {0};
    weigh_squares(&s, squares);
    struct tsu_stretch stretch = {0};
    float total = 0;
    while (stretch.count < TSU_STRETCH_NODES) {
        struct square *heaviest = squares;
        for (struct square *square = squares; square < squares + TSU_COUNT(squares); square++)
            if (square->weight > heaviest->weight) heaviest = square;
        if (!(heaviest->weight > 0)) break;
        int place = heaviest->place;
        stretch.nodes[stretch.count++] = (struct tsu_stretch_node){
            column_of(&s, place), row_of(&s, place), heaviest->weight, depth_at_m(&s, place), s.distance_km[place]};
        total += heaviest->weight;
        heaviest->weight = 0;
    }
    for (int k = 0; k < stretch.count; k++) stretch.nodes[k].weight /= total;
    return stretch.count ? stretch : tsu_stretch_of_node(bathymetry, i, j);
}

struct tsu_stretch tsu_stretch_of_node(const struct tsu_bathymetry *bathymetry, int i, int j) {
    return (struct tsu_stretch){1, {{i, j, 1, tsu_bathymetry_depth_m(bathymetry, i, j), 0}}};
}

double tsu_stretch_height_m(const struct tsu_stretch *stretch, const float *max_m) {
    double squares_m2 = 0;
    for (int k = 0; k < stretch->count; k++) {
        if (!(max_m[k] > 0)) continue;
        double coastal_m = max_m[k] * tsu_shoaling(stretch->nodes[k].depth_m);
        squares_m2 += stretch->nodes[k].weight * coastal_m * coastal_m;
    }
    return sqrt(squares_m2);
}
