// Spheres with shadows and reflections: structs, float3, pointers to private data, rays that end at different times.
//! global 512 384
//! input float 128 -1 1
//! output float 786432
//! value int 32
//! tolerance 1e-2 0.005
typedef struct { float3 origin, direction; } Ray;
typedef struct { float distance; int sphere; } Hit;

float3 centre(float4 sphere) { return sphere.xyz * 4.0f + (float3)(0.0f, 0.0f, 9.0f); }

bool nearest(const Ray *ray, global const float4 *spheres, int count, Hit *hit) {
    hit->distance = INFINITY;
    hit->sphere = -1;
    for (int i = 0; i < count; i++) {
        float3 offset = centre(spheres[i]) - ray->origin;
        float radius = 0.8f + 0.4f * spheres[i].w, along = dot(offset, ray->direction);
        float discriminant = along * along - dot(offset, offset) + radius * radius;
        if (discriminant < 0.0f) continue;
        float distance = along - sqrt(discriminant);
        if (distance > 1e-2f && distance < hit->distance) *hit = (Hit){distance, i};
    }
    return hit->sphere >= 0;
}

kernel void run(global const float4 *spheres, global float4 *picture, int count) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    const float3 light = normalize((float3)(1.0f, 2.0f, -1.5f));
    Ray ray = {(float3)(0.0f), normalize((float3)(x - 0.5f * width, y - 0.5f * height, height))};
    float3 colour = 0.0f;
    float weight = 1.0f;
    for (int bounce = 0; bounce < 4; bounce++) {
        Hit hit, blocker;
        if (!nearest(&ray, spheres, count, &hit)) {
            colour += weight * mix((float3)(1.0f), (float3)(0.3f, 0.5f, 1.0f), 0.5f + 0.5f * ray.direction.y);
            break;
        }
        float3 point = ray.origin + hit.distance * ray.direction;
        float3 normal = normalize(point - centre(spheres[hit.sphere]));
        Ray shadow = {point, light};
        ray = (Ray){point, ray.direction - 2.0f * dot(ray.direction, normal) * normal};
        if (!nearest(&shadow, spheres, count, &blocker)) {
            float gloss = pow(max(dot(ray.direction, light), 0.0f), 20.0f);
            colour += weight * (fabs(spheres[hit.sphere].xyz) * max(dot(normal, light), 0.0f) + gloss);
        }
        weight *= 0.4f;
    }
    picture[y * width + x] = (float4)(clamp(colour, 0.0f, 1.0f), 1.0f);
}
