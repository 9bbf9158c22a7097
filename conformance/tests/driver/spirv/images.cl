// Both images are 4 by 4, and the second has 16-bit integers with or without signs.
const sampler_t wrapping = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

kernel void run(global int4 *out, read_only image2d_depth_t depths, read_write image2d_t counts) {
    int2 at = (int2)(get_global_id(0) % 4, get_global_id(0) / 4);
    out += 3 * get_global_id(0);
    int depth = as_int(read_imagef(depths, wrapping, convert_float2(at) / 3));
    *out++ = (int4)(depth, get_image_dim(counts).y, get_image_channel_order(depths), get_image_channel_data_type(counts));
    bool is_signed = get_image_channel_data_type(counts) == CLK_SIGNED_INT16;
    for (int round = 0; round < 2; round++) {
        int4 old = is_signed ? read_imagei(counts, at) : as_int4(read_imageui(counts, at));
        if (is_signed) write_imagei(counts, at, old * 3); else write_imageui(counts, at, as_uint4(old) * 3);
        *out++ = old;
    }
}
