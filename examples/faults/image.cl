// A stencil reads past an image's edge with a sampler that does not clamp.
#define PARAMETERS global const float *in, global float *out, global float *weights, image1d_t image

kernel void example(PARAMETERS) {
    int i = get_global_id(0);
    out[i] = read_imagef(image, CLK_ADDRESS_NONE | CLK_FILTER_NEAREST, i + 1).x; // blamed
}

kernel void mended(PARAMETERS) {
    int i = get_global_id(0);
    out[i] = read_imagef(image, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, i + 1).x;
}
