// Springs between nearby particles. One function takes pointers to any space, and a neighbour is read from the group's
// copy in local memory if it is there, and otherwise from the buffer.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 131072
//! group 128
//! input float 524288 0 10
//! input int 2097152 -48 48
//! output float 524288
//! value int 16
//! tolerance 1e-4
typedef struct { float x, y, z, stiffness; } Particle;

void pull(float3 *force, const Particle *self, const Particle *other) {
    float3 gap = (float3)(other->x - self->x, other->y - self->y, other->z - self->z);
    *force += gap * (other->stiffness * (1.0f - rsqrt(dot(gap, gap) + 0.01f)) * 0.01f);
}

kernel void run(global const Particle *particles, global const int *links, global float4 *forces, int springs) {
    local Particle cache[128];
    int i = get_global_id(0), count = get_global_size(0), first = i - get_local_id(0);
    Particle self = cache[i - first] = particles[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float3 force = 0.0f;
    for (int spring = 0; spring < springs; spring++) {
        int j = clamp(i + links[spring * count + i], 0, count - 1);
        const Particle *other = &particles[j];
        if (j >= first && j < first + 128) other = &cache[j - first];
        pull(&force, &self, other);
    }
    forces[i] = (float4)(force, 0.0f);
}
