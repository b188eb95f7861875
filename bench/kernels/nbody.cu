// The acceleration of each body by all the others. A body's mass is its w.
extern "C" __global__ void nbody(const float4 *bodies, float4 *accelerations, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    float4 self = bodies[i], sum = {0, 0, 0, 0};
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3f);
        float pull = inverse * inverse * inverse * other.w;
        sum.x += dx * pull;
        sum.y += dy * pull;
        sum.z += dz * pull;
    }
    accelerations[i] = sum;
}
