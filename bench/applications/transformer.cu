// GPT-2's layers. A row of `qkv` holds one position's queries, keys and values, each `width` wide. A step
// works on `count` positions, after `start` earlier ones.
#define BLOCK 256

// Uniform in mean - spread to mean + spread.
extern "C" __global__ void randomize(float *out, int count, unsigned seed, float mean, float spread) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    unsigned hash = (i + seed * 0x9e3779b9u) * 2654435761u;
    hash = (hash ^ hash >> 15) * 2246822519u;
    hash ^= hash >> 13;
    out[i] = mean + spread * ((hash >> 8) / 8388608.0f - 1);
}

extern "C" __global__ void embed(const int *tokens, const float *words, const float *positions, float *out,
                                 int start, int count, int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < count && column < width)
        out[row * width + column] =
            words[tokens[row] * width + column] + positions[(start + row) * width + column];
}

__device__ float block_reduce(float value, bool takes_max) {
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;
    partial[t] = value;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride)
            partial[t] =
                takes_max ? fmaxf(partial[t], partial[t + stride]) : partial[t] + partial[t + stride];
        __syncthreads();
    }
    float result = partial[0];
    __syncthreads();
    return result;
}

// One block takes a row.
extern "C" __global__ void normalize(const float *in, const float *gain, const float *bias, float *out,
                                     int width) {
    const float *x = in + blockIdx.x * width;
    float *y = out + blockIdx.x * width;
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < width; i += BLOCK) sum += x[i];
    float mean = block_reduce(sum, false) / width;
    for (int i = threadIdx.x; i < width; i += BLOCK) squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(block_reduce(squares, false) / width + 1e-5f);
    for (int i = threadIdx.x; i < width; i += BLOCK) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}

extern "C" __global__ void linear(const float *in, const float *weights, const float *bias, float *out,
                                  int count, int inputs, int outputs) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= count || column >= outputs) return;
    float sum = bias[column];
    for (int k = 0; k < inputs; k++) sum += in[row * inputs + k] * weights[k * outputs + column];
    out[row * outputs + column] = sum;
}

// scores[head][row][key], for the keys up to the row's own position.
extern "C" __global__ void score(const float *qkv, float *scores, int start, int count, int width,
                                 int depth) {
    int key = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int head = blockIdx.z;
    if (row >= count || key > start + row) return;
    const float *q = qkv + (start + row) * 3 * width + head * depth;
    const float *k = qkv + key * 3 * width + width + head * depth;
    float sum = 0;
    for (int d = 0; d < depth; d++) sum += q[d] * k[d];
    scores[(head * count + row) * (start + count) + key] = sum / sqrtf(depth);
}

// One block takes a row of one head.
extern "C" __global__ void softmax(float *scores, int start, int count) {
    float *x = scores + (blockIdx.y * count + blockIdx.x) * (start + count);
    int keys = start + blockIdx.x + 1;
    float largest = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < keys; i += BLOCK) largest = fmaxf(largest, x[i]);
    largest = block_reduce(largest, true);
    for (int i = threadIdx.x; i < keys; i += BLOCK) {
        x[i] = expf(x[i] - largest);
        sum += x[i];
    }
    sum = block_reduce(sum, false);
    for (int i = threadIdx.x; i < keys; i += BLOCK) x[i] /= sum;
}

extern "C" __global__ void attend(const float *scores, const float *qkv, float *out, int start, int count,
                                  int width, int depth) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= count || column >= width) return;
    const float *shares = scores + (column / depth * count + row) * (start + count);
    float sum = 0;
    for (int key = 0; key <= start + row; key++)
        sum += shares[key] * qkv[key * 3 * width + 2 * width + column];
    out[row * width + column] = sum;
}

extern "C" __global__ void gelu(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float x = values[i];
    values[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

extern "C" __global__ void accumulate(float *sums, const float *terms, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) sums[i] += terms[i];
}

// The output layer shares the embedding's weights.
extern "C" __global__ void unembed(const float *in, const float *words, float *logits, int vocabulary,
                                   int width) {
    int word = blockIdx.x * blockDim.x + threadIdx.x;
    if (word >= vocabulary) return;
    float sum = 0;
    for (int k = 0; k < width; k++) sum += in[k] * words[word * width + k];
    logits[word] = sum;
}
