// Sharpens an image of half4 pixels, compresses its range and encodes it for a display, all in half.
//! needs cl_khr_fp16
//! global 1024 512
//! input half 2097152 0 4
//! output uchar 2097152
//! value half 0.6
//! tolerance 0.02 0.01
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void run(global const half4 *image, global uchar4 *display, half exposure) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    half4 centre = image[y * width + x];
    half4 around = image[y * width + max(x - 1, 0)] + image[y * width + min(x + 1, width - 1)]
        + image[max(y - 1, 0) * width + x] + image[min(y + 1, height - 1) * width + x];
    half3 colour = fmax(centre + 0.25h * (centre - 0.25h * around), 0.0h).xyz * exposure;
    half brightness = dot(colour, (half3)(0.2126h, 0.7152h, 0.0722h));
    colour = mix((half3)(brightness), colour, 0.9h);
    colour = sqrt(colour / (1.0h + colour));
    display[y * width + x] = convert_uchar4_sat_rte((half4)(colour, 1.0h) * 255.0h);
}
