/* One thread's cells of a tile, in registers, and a step on them. Threads trade columns by shuffle, and warps trade
 * rows through their seams. The north faces between two warps are updated by both, so that one trade a step is enough,
 * and the rows inside give the messages time to travel. */
#pragma once
#include "gpu/cuda/edges.cuh"
#include "gpu/cuda/seams.cuh"

template <class K>
struct Patch {
    using real = typename K::real;
    using Row = Quad<real>;
    static constexpr bool CORIOLIS = K::CORIOLIS, DISPERSIVE = K::DISPERSIVE;
    static constexpr int ROWS = K::ROWS, LAST = ROWS - 1;
    static constexpr int LATE = ROWS > 2 ? LAST - 1 : 1; /* the first row inside whose heights come after the wait */

    Row h[ROWS], u[ROWS], east[ROWS], top[ROWS];
    Row v[ROWS + 1], north[ROWS + 1];             /* south of each row, and north of the last */
    Row head[ROWS], swing[ROWS], stiffness[ROWS]; /* with dispersion */
    real secant[ROWS], coriolis_factor[ROWS + 2]; /* the second starts with the row below */
    uint32_t closed_faces[ROWS / 2 + 1];          /* with Coriolis: a byte for each row of east faces, then of north */
    Seams<K> seams;

    __device__ __forceinline__ explicit Patch(Seams<K> seams) : seams(seams) {}

    /* What pushes the fluxes. */
    __device__ __forceinline__ Row &pressure(int y) { return DISPERSIVE ? head[y] : h[y]; }
    __device__ __forceinline__ Row &plane(int k, int y) {
        return k == TSU_HEIGHT_PLANE  ? h[y]
               : k == TSU_EAST_PLANE  ? u[y]
               : k == TSU_NORTH_PLANE ? v[y + 1]
               : k == TSU_HEAD_PLANE  ? head[y]
                                      : swing[y];
    }

    /* One instruction tests bits 1 to 4 of a byte, where comparing a row's coefficients with 0 would take four. */
    static __device__ __forceinline__ uint32_t face_bit(int line, int c) { return 2u << (line % 4 * 8 + c); }
    __device__ __forceinline__ real openness(int line, int c) const {
        return closed_faces[line / 4] & face_bit(line, c) ? 0 : 1;
    }

    /* A closed face's coefficient is -0, so its bit is the sign. The other bits of a byte mean nothing. */
    __device__ __forceinline__ void find_closed_faces() {
        for (uint32_t &word : closed_faces) word = 0;
        UNROLLED(int line = 2 * ROWS; line >= 0; line--) {
            uint32_t &word = closed_faces[line / 4];
            const Row &faces = line < ROWS ? east[line] : north[line - ROWS];
            UNROLLED(int c = COLUMNS - 1; c >= 0; c--)
            word = __funnelshift_l(high_bits(faces[c]), word, c ? 1 : line % 4 ? 5 : 2);
        }
    }

    /* The sums of two fluxes that Coriolis takes to a face at right angles to them. */
    __device__ __forceinline__ Row north_pairs(int y) const { return CORIOLIS ? v[y] + v[y].east() : Row{}; }
    __device__ __forceinline__ Row east_pairs(int y) const { return CORIOLIS ? u[y].west() + u[y] : Row{}; }

    static __device__ __forceinline__ Row transport(Row flux, Row face) {
        EACH_COLUMN(c) flux[c] = tsu_transport(flux[c], face[c], CORIOLIS);
        return flux;
    }

    __device__ __forceinline__ void update_east_faces(int y, Row pairs_below, Row pairs_above) {
        Row ahead = pressure(y).east();
        EACH_COLUMN(c) {
            u[y][c] = tsu_flux_pushed(u[y][c], east[y][c], ahead[c], pressure(y)[c]);
            if (CORIOLIS)
                u[y][c] =
                    tsu_east_deflected(u[y][c], openness(y, c), coriolis_factor[y + 1], pairs_below[c], pairs_above[c]);
        }
    }

    /* What a north face needs of the rows on each side of it. */
    struct Beside {
        Row pressure, pairs;
    };

    __device__ __forceinline__ Beside own(int y) { return {pressure(y), east_pairs(y)}; }
    __device__ __forceinline__ Beside received(Side side) const {
        return {seams.received(side, 0), CORIOLIS ? seams.received(side, CORIOLIS) : Row{}};
    }

    __device__ __forceinline__ void update_north_faces(int y, Beside below, Beside above) {
        EACH_COLUMN(c) {
            v[y][c] = tsu_flux_pushed(v[y][c], north[y][c], above.pressure[c], below.pressure[c]);
            if (CORIOLIS)
                v[y][c] = tsu_north_deflected(v[y][c], openness(ROWS + y, c), coriolis_factor[y], below.pairs[c],
                                              coriolis_factor[y + 1], above.pairs[c]);
        }
    }

    /* Multiplies a row by the keep or the gain of an open edge. Only the second gives what is stored, and is flushed.
     */
    template <class Edges>
    __device__ __forceinline__ void scale(int y, const Edges &edges, EdgeFactor which) {
        if constexpr (Edges::ANY) {
            Row by = edges.factor(y, which);
            EACH_COLUMN(c) {
                h[y][c] = which == GAIN ? tsu_flush(h[y][c] * by[c]) : h[y][c] * by[c];
                if (DISPERSIVE) head[y][c] = which == GAIN ? tsu_flush(head[y][c] * by[c]) : head[y][c] * by[c];
            }
        }
    }

    template <class Edges>
    __device__ __forceinline__ void update_heights(int y, const Edges &edges) {
        Row below = transport(v[y], north[y]), above = transport(v[y + 1], north[y + 1]);
        Row right = transport(u[y], east[y]), left = right.west();
        scale(y, edges, KEEP);
        EACH_COLUMN(c) {
            if (DISPERSIVE) {
                real fall_m = tsu_fall_m(secant[y], right[c], left[c], above[c], below[c]);
                real its = stiffness[y][c] = opaque_to_compiler(stiffness[y][c]);
                swing[y][c] = tsu_swing_m(swing[y][c], its, head[y][c], h[y][c]);
                head[y][c] = tsu_head_m(head[y][c], its, swing[y][c], fall_m);
                h[y][c] = tsu_fallen_m(h[y][c], fall_m);
            } else {
                h[y][c] = tsu_height_m(h[y][c], secant[y], right[c], left[c], above[c], below[c]);
            }
        }
        scale(y, edges, GAIN);
        EACH_COLUMN(c) top[y][c] = fmax(top[y][c], h[y][c]);
    }

    /* The assembler would put off all work until after the wait, which it is there to fill. It cannot if a branch
     * before the wait needs the results, though that branch is never taken. */
    __device__ __forceinline__ void finish_rows_inside() {
        if (!K::STAGED || __builtin_expect(gridDim.y == 1, 1)) return;
        Row sum = {};
        UNROLLED(int y = 0; y < ROWS; y++) {
            sum = sum + u[y] + v[y];
            if (y > 0 && y < LATE) sum = sum + top[y] + pressure(y);
        }
        store_shared(true, seams.own.row, sum);
        __trap();
    }

    template <class Edges>
    __device__ __forceinline__ void step(const Edges &edges) {
        if (CORIOLIS)
            for (uint32_t &word : closed_faces) word = opaque_to_compiler(word);
        Row pairs = north_pairs(1);
        if (CORIOLIS) update_east_faces(0, north_pairs(0), pairs);
        Beside below = own(0);
        seams.send(BELOW, below.pressure, below.pairs);
        if (CORIOLIS) update_east_faces(LAST, north_pairs(LAST), north_pairs(ROWS));
        seams.send(ABOVE, pressure(LAST), east_pairs(LAST));
        seams.expect();

        if (!CORIOLIS) update_east_faces(0, {}, {}), update_east_faces(LAST, {}, {});
        UNROLLED(int y = 1; y <= LAST; y++) {
            if (y < LAST) {
                Row pairs_above = north_pairs(y + 1);
                update_east_faces(y, pairs, pairs_above);
                pairs = pairs_above;
            }
            Beside above = own(y);
            update_north_faces(y, below, above);
            below = above;
            if (y > 1 && y - 1 < LATE) update_heights(y - 1, edges);
        }

        finish_rows_inside();
        seams.wait();
        Beside from_below = received(BELOW), from_above = received(ABOVE);
        UNROLLED(int y = LATE; y < LAST; y++) update_heights(y, edges);
        update_north_faces(0, from_below, own(0));
        update_north_faces(ROWS, below, from_above);
        update_heights(0, edges);
        update_heights(LAST, edges);
        seams.end_step();
    }
};
