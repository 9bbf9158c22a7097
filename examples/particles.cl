// Single-domain magnetic particles with random easy axes, relaxed by Metropolis steps in an applied field.
// A particle's history depends only on its number, so any split across processes gives the same result.

#define ANISOTROPY 12.0f    // the energy barrier, in units of temperature
#define MOMENT_SCALE 65536  // moments are integers, so that their sum does not depend on its order

typedef struct {
    float angle, axis;
    uint random;
} Particle;

float uniform(uint *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (*state >> 8) * 0x1p-24f;
}

float energy(float angle, float axis, float field) {
    float off_axis = sin(angle - axis);
    return ANISOTROPY * (off_axis * off_axis - 2.0f * field * cos(angle));
}

// Work-item 0 prepares particle number `first`.
kernel void prepare(global Particle *particles, uint first) {
    uint random = (first + (uint)get_global_id(0) + 1) * 2654435761u;
    float axis = M_PI_F * uniform(&random);
    particles[get_global_id(0)] = (Particle){0.0f, axis, random};
}

kernel void relax(global Particle *particles, global int *moments, float field, int steps) {
    Particle p = particles[get_global_id(0)];
    float current = energy(p.angle, p.axis, field);
    for (int step = 0; step < steps; step++) {
        float trial = p.angle + (uniform(&p.random) - 0.5f), chance = uniform(&p.random);
        float proposed = energy(trial, p.axis, field);
        if (proposed < current || chance < exp(current - proposed)) {
            p.angle = trial;
            current = proposed;
        }
    }
    particles[get_global_id(0)] = p;
    moments[get_global_id(0)] = convert_int_rte(MOMENT_SCALE * cos(p.angle));
}
