// Random numbers from Philox4x32-10 (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011).
// It computes each block of 128 bits from a counter and a key, so threads need no stored state and no set-up.
#ifndef KCC_RANDOM_H
#define KCC_RANDOM_H

static inline uint4 philox(uint4 counter, uint2 key) {
    [unroll] for (int round = 0; round < 10; round++) {
        uint64_t first = (uint64_t)counter.x * 0xD2511F53U, second = (uint64_t)counter.z * 0xCD9E8D57U;
        counter = (uint4){(unsigned)(second >> 32) ^ counter.y ^ key.x, (unsigned)second,
                          (unsigned)(first >> 32) ^ counter.w ^ key.y, (unsigned)first};
        key.x += 0x9E3779B9U;
        key.y += 0xBB67AE85U;
    }
    return counter;
}

// One of a seed's 2^64 independent sequences: most often, one for each thread.
typedef struct kcc_random {
    uint64_t seed, sequence;
    uint64_t position; // of the next block; set it to skip ahead
    uint4 spare;       // the rest of the last block
    int spare_count;
} kcc_random;

static inline kcc_random random_start(uint64_t seed, uint64_t sequence) {
    return (kcc_random){seed, sequence};
}

// The next whole block.
static inline uint4 random_bits4(kcc_random *random) {
    uint64_t position = random->position++, sequence = random->sequence, seed = random->seed;
    return philox((uint4){(unsigned)position, (unsigned)(position >> 32), (unsigned)sequence,
                          (unsigned)(sequence >> 32)},
                  (uint2){(unsigned)seed, (unsigned)(seed >> 32)});
}

static inline unsigned random_bits(kcc_random *random) {
    if (random->spare_count == 0) {
        random->spare = random_bits4(random);
        random->spare_count = 4;
    }
    uint4 spare = random->spare;
    // Shifted, not indexed, so that it stays in registers.
    random->spare = (uint4){spare.y, spare.z, spare.w, 0};
    random->spare_count--;
    return spare.x;
}

static inline uint64_t random_bits64(kcc_random *random) {
    uint64_t low = random_bits(random);
    return (uint64_t)random_bits(random) << 32 | low;
}

// From 0 up to, but never, 1.
static inline float random_uniform(kcc_random *random) {
    return (float)(random_bits(random) >> 8) * 0x1p-24F;
}

static inline double random_uniform_double(kcc_random *random) {
    return (double)(random_bits64(random) >> 11) * 0x1p-53;
}

// Two independent standard normals, by the Box-Muller transform. The radius takes all 32 bits, for longer
// tails.
static inline float2 random_normal2(kcc_random *random) {
    float radius = sqrtf(-2 * logf(((float)random_bits(random) + 0.5F) * 0x1p-32F)), sine, cosine;
    sincospif(2 * random_uniform(random), &sine, &cosine);
    return (float2){radius * cosine, radius * sine};
}

static inline double2 random_normal2_double(kcc_random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform_double(random))), sine, cosine;
    sincospi(2 * random_uniform_double(random), &sine, &cosine);
    return (double2){radius * cosine, radius * sine};
}

static inline float random_normal(kcc_random *random) { return random_normal2(random).x; }
static inline double random_normal_double(kcc_random *random) { return random_normal2_double(random).x; }

#endif
