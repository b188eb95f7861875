// Rays against spheres, with a small vector class and a lambda.
template <typename T> struct Vector {
    T x = 0, y = 0, z = 0;
    Vector() = default;
    __device__ Vector(T x, T y, T z) : x(x), y(y), z(z) {}
    __device__ Vector operator-(const Vector &other) const { return {x - other.x, y - other.y, z - other.z}; }
    __device__ Vector operator*(T scale) const { return {x * scale, y * scale, z * scale}; }
    __device__ T dot(const Vector &other) const { return x * other.x + y * other.y + z * other.z; }
    __device__ Vector unit() const { return *this * rsqrt(dot(*this)); }
};

template <typename T> struct Sphere : Vector<T> {
    T radius;
};

template <typename T> __global__ void spheres(const Sphere<T> *scene, int count, T *shades, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    auto ray = Vector<T>(x - width / 2, y - height / 2, width).unit();
    auto distance = [&](const Sphere<T> &sphere) {
        T along = ray.dot(sphere), square = along * along - sphere.dot(sphere) + sphere.radius * sphere.radius;
        return square < 0 ? T(1e30) : along - sqrt(square);
    };
    T nearest = 1e30, shade = 0;
    for (int i = 0; i < count; i++)
        if (T found = distance(scene[i]); found < nearest) {
            nearest = found;
            shade = -(ray * found - scene[i]).unit().dot(ray);
        }
    shades[y * width + x] = shade;
}

template __global__ void spheres<float>(const Sphere<float> *, int, float *, int, int);
