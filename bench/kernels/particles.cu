// Moves particles under gravity, and bounces them off the floor. Each is a position, then a velocity.
extern "C" __global__ void particles(float *state, int n, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    float *p = state + 6 * i;
    p[5] -= 9.81f * dt;
    for (int axis = 0; axis < 3; axis++) p[axis] += p[3 + axis] * dt;
    if (p[2] < 0) {
        p[2] = -p[2];
        p[5] *= -0.8f;
    }
}
