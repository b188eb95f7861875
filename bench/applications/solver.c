// Solves Poisson's equation on a cube by conjugate gradients, with kernels that are built into the program.
// The right-hand side is made on the host from a known solution, which the solver must find again.
//   bench_solver [tiny]
#include "solver.h"

#include <math.h>

#include "bench/applications/application.h"
#include "samples/sample.h"

enum { BLOCK = 256, PARTS = 1024 };

static const double tolerance = 1e-9; // of the residual, over the right-hand side

typedef struct Solver {
    int n, count;
    kcc_tensor *solution, *residual, *direction, *product, *parts;
} Solver;

static double known_solution(int n, int x, int y, int z) {
    if (x < 0 || y < 0 || z < 0 || x >= n || y >= n || z >= n) return 0;
    return (x * y + 7 * z) % 64 / 64.0;
}

static void right_side_fill(double *cells, int n) {
    for (int z = 0; z < n; z++) {
        for (int y = 0; y < n; y++) {
            for (int x = 0; x < n; x++) {
                double sum = 6 * known_solution(n, x, y, z);
                for (int step = -1; step <= 1; step += 2)
                    sum -= known_solution(n, x + step, y, z) + known_solution(n, x, y + step, z) +
                           known_solution(n, x, y, z + step);
                *cells++ = sum;
            }
        }
    }
}

static void solution_check(const double *cells, int n) {
    for (int z = 0; z < n; z++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
                sample_require(fabs(*cells++ - known_solution(n, x, y, z)) < 1e-5, "the solution is wrong");
}

// Starts from a solution of zeros.
static Solver solver_create(kcc_device *device, int n, const double *right_side) {
    Solver solver = {.n = n, .count = n * n * n};
    kcc_shape cube = KCC_SHAPE(n, n, n);
    CHECK(kcc_tensor_create(device, KCC_F64, cube, &solver.solution));
    CHECK(kcc_tensor_upload(device, KCC_F64, cube, right_side, &solver.residual));
    CHECK(kcc_tensor_upload(device, KCC_F64, cube, right_side, &solver.direction));
    CHECK(kcc_tensor_create(device, KCC_F64, cube, &solver.product));
    CHECK(kcc_tensor_create(device, KCC_F64, KCC_SHAPE(PARTS), &solver.parts));
    CHECK(kcc_sync(device));
    return solver;
}

static double dot_product(const Solver *solver, const kcc_tensor *a, const kcc_tensor *b) {
    double parts[PARTS], sum = 0;
    CHECK(solver_dot(KCC_CONFIG(.grid = {PARTS}, .block = {BLOCK}), a, b, solver->parts, solver->count));
    CHECK(kcc_tensor_read(solver->parts, parts, sizeof parts));
    for (int i = 0; i < PARTS; i++) sum += parts[i];
    return sum;
}

// Returns the number of iterations.
static int solve(const Solver *solver) {
    int n = solver->n, count = solver->count, iterations = 0;
    kcc_config cube = KCC_CONFIG(.threads = {n, n, n}, .block = {32, 4, 2});
    kcc_config line = KCC_CONFIG(.threads = {count}, .block = {BLOCK});
    double square = dot_product(solver, solver->residual, solver->residual);
    for (double goal = square * tolerance * tolerance; square > goal; iterations++) {
        sample_require(iterations < 20 * n, "the solver does not converge");
        CHECK(solver_laplacian(cube, solver->direction, solver->product, n));
        double step = square / dot_product(solver, solver->direction, solver->product), previous = square;
        CHECK(solver_axpy(line, step, solver->direction, solver->solution, count));
        CHECK(solver_axpy(line, -step, solver->product, solver->residual, count));
        square = dot_product(solver, solver->residual, solver->residual);
        CHECK(solver_xpay(line, solver->residual, square / previous, solver->direction, count));
    }
    return iterations;
}

int main(int argc, char **argv) {
    int n = wants_tiny(argc, argv) ? 11 : 280;
    double *cells = sample_allocate((size_t)n * n * n, sizeof *cells);
    right_side_fill(cells, n);
    kcc_device *device = sample_device();
    Solver solver = solver_create(device, n, cells);

    double start = clock_milliseconds();
    int iterations = solve(&solver);
    report_time("solving", clock_milliseconds() - start);

    CHECK(kcc_tensor_read(solver.solution, cells, solver.count * sizeof *cells));
    solution_check(cells, n);
    printf("%d iterations\n", iterations);
    report_checksum(dot_product(&solver, solver.solution, solver.solution));
    free(cells);
    CHECK(kcc_device_close(device));
}
