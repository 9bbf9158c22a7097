// Loading, storing and converting one pixel. runtime/src/memory/image/ makes the descriptor and the format.
//
// The format and the sampler are constants by the time that a kernel is compiled, so a test of them costs nothing.

#define IMAGE_ORDER ((int)image.y & 0xffff)
#define IMAGE_TYPE ((int)(image.y >> 16) & 0xffff)
#define IMAGE_CHANNEL_BITS ((int)(image.y >> 32) & 0xff)
#define IMAGE_PIXEL_BYTES ((int)(image.y >> 40) & 0xff)
#define IMAGE_IS_LARGE (image.y >> 48 != 0)
#define IMAGE_PIXELS ((global uchar *)((constant ulong *)image.x)[0])
#define IMAGE_ROW_PITCH ((constant long *)image.x)[1]
#define IMAGE_SLICE_PITCH ((constant long *)image.x)[2]
#define IMAGE_WIDTH ((constant int *)image.x)[6]
#define IMAGE_HEIGHT ((constant int *)image.x)[7]
// Also the number of layers in an array of either kind.
#define IMAGE_DEPTH ((constant int *)image.x)[8]

#pragma types image1d_t image1d_buffer_t image1d_array_t image2d_t image2d_array_t image3d_t image2d_depth_t image2d_array_depth_t
ulong2 __image_lanes(T image);
int __sampler_bits(sampler_t sampler);

// In this form, neighbouring work-items are seen to have neighbouring pixels.
global uchar* __pixel_in_row(ulong2 image, int x, int y, int z) {
    return IMAGE_PIXELS + (y * IMAGE_ROW_PITCH + z * IMAGE_SLICE_PITCH) + (long)x * IMAGE_PIXEL_BYTES;
}

// In this form, a gather has 32-bit offsets.
global uchar* __pixel_anywhere(ulong2 image, int x, int y, int z) {
    if (IMAGE_IS_LARGE) return __pixel_in_row(image, x, y, z);
    return IMAGE_PIXELS + (y * (int)IMAGE_ROW_PITCH + z * (int)IMAGE_SLICE_PITCH + x * IMAGE_PIXEL_BYTES);
}

// The pixel's bytes in as few loads as may be.
uint4 __load_words(ulong2 image, global uchar *pixel) {
    global uint *words = (global uint *)pixel;
    switch (IMAGE_PIXEL_BYTES) {
    case 1: return (uint4)(*pixel, 0, 0, 0);
    case 2: return (uint4)(*(global ushort *)pixel, 0, 0, 0);
    case 4: return (uint4)(*words, 0, 0, 0);
    case 8: return (uint4)(vload2(0, words), 0, 0);
    default: return vload4(0, words);
    }
}

// The channels in their order in memory.
uint4 __unsigned_channels(ulong2 image, uint4 words) {
    switch (IMAGE_CHANNEL_BITS) {
    case 8: return (uint4)(words.x & 0xff, words.x >> 8 & 0xff, words.x >> 16 & 0xff, words.x >> 24);
    case 16: return (uint4)(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
    default: return words;
    }
}

int4 __signed_channels(ulong2 image, uint4 words) {
    int unused = 32 - IMAGE_CHANNEL_BITS;
    return as_int4(__unsigned_channels(image, words) << unused) >> unused;
}

// The stored number that stands for 1.
float __image_unit(ulong2 image) {
    switch (IMAGE_TYPE) {
    case CLK_UNORM_INT8: return 255.0f;
    case CLK_UNORM_INT16: return 65535.0f;
    case CLK_SNORM_INT8: return 127.0f;
    case CLK_SNORM_INT16: return 32767.0f;
    default: return 1.0f;
    }
}

// Normalised channels are still in units of `__image_unit`, so that a filter scales only once.
float4 __float_channels(ulong2 image, uint4 words) {
    uint4 channels = __unsigned_channels(image, words);
    if (IMAGE_ORDER == CLK_sRGBA || IMAGE_ORDER == CLK_sBGRA) {
        float3 coded = convert_float3(channels.xyz) / 255.0f, curved = powr((coded + 0.055f) / 1.055f, 2.4f);
        return (float4)(255.0f * (coded <= 0.04045f ? coded / 12.92f : coded == 1.0f ? coded : curved), (float)channels.w);
    }
    switch (IMAGE_TYPE) {
    case CLK_FLOAT: return as_float4(words);
    case CLK_HALF_FLOAT: return __from_half(convert_ushort4(channels));
    case CLK_SNORM_INT8:
    case CLK_SNORM_INT16:
        return __ir_max(convert_float4(__signed_channels(image, words)), (float4)-__image_unit(image));
    default: return convert_float4(as_int4(channels));
    }
}

// From the order in memory to red, green, blue and alpha.
uint4 __to_colour(ulong2 image, uint4 channels, uint one) {
    switch (IMAGE_ORDER) {
    case CLK_DEPTH:
    case CLK_R: return (uint4)(channels.x, 0, 0, one);
    case CLK_A: return (uint4)(0, 0, 0, channels.x);
    case CLK_RG: return (uint4)(channels.xy, 0, one);
    case CLK_RA: return (uint4)(channels.x, 0, 0, channels.y);
    case CLK_sBGRA:
    case CLK_BGRA: return channels.zyxw;
    case CLK_ARGB: return channels.yzwx;
    case CLK_INTENSITY: return channels.xxxx;
    case CLK_LUMINANCE: return (uint4)(channels.xxx, one);
    default: return channels;
    }
}

float4 __scaled_colour(ulong2 image, float4 channels) {
    if (__image_unit(image) != 1.0f) channels *= 1.0f / __image_unit(image);
    return as_float4(__to_colour(image, as_uint4(channels), as_uint(1.0f)));
}

float4 __float_colour(ulong2 image, uint4 words) { return __scaled_colour(image, __float_channels(image, words)); }
int4 __int_colour(ulong2 image, uint4 words) {
    return as_int4(__to_colour(image, as_uint4(__signed_channels(image, words)), 1u));
}
uint4 __uint_colour(ulong2 image, uint4 words) { return __to_colour(image, __unsigned_channels(image, words), 1u); }

// A colour as the numbers to store, each within its channel's bits.
uint4 __encode(ulong2 image, uint4 colour) { return min(colour, ~0u >> (32 - IMAGE_CHANNEL_BITS)); }

uint4 __encode(ulong2 image, int4 colour) {
    uint mask = ~0u >> (32 - IMAGE_CHANNEL_BITS);
    return as_uint4(clamp(colour, ~(int)(mask >> 1), (int)(mask >> 1))) & mask;
}

uint4 __encode(ulong2 image, float4 colour) {
    float4 unit = __image_unit(image);
    switch (IMAGE_TYPE) {
    case CLK_HALF_FLOAT: return convert_uint4(__to_half(colour));
    case CLK_UNORM_INT8:
    case CLK_UNORM_INT16: return as_uint4(convert_int4_rte(__ir_min(__ir_max(colour * unit, (float4)0.0f), unit)));
    case CLK_SNORM_INT8:
    case CLK_SNORM_INT16:
        colour = colour == colour ? __ir_min(__ir_max(colour * unit, -unit), unit) : (float4)0.0f;
        return as_uint4(convert_int4_rte(colour)) & ~0u >> (32 - IMAGE_CHANNEL_BITS);
    default: return as_uint4(colour);
    }
}

// A write outside the image does nothing.
void __write_pixel(ulong2 image, int x, int y, int z, uint4 colour) {
    if ((uint)x >= IMAGE_WIDTH || (uint)y >= IMAGE_HEIGHT || (uint)z >= IMAGE_DEPTH) {
        __outside_image(x, y, z);
        return;
    }
    uint4 words = colour;
    switch (IMAGE_ORDER) {
    case CLK_A: words = colour.wwww; break;
    case CLK_RA: words = colour.xwww; break;
    case CLK_BGRA: words = colour.zyxw; break;
    case CLK_ARGB: words = colour.wxyz; break;
    }
    if (IMAGE_CHANNEL_BITS == 8) words.x = words.x | words.y << 8 | words.z << 16 | words.w << 24;
    if (IMAGE_CHANNEL_BITS == 16) words.xy = words.xz | words.yw << 16;
    global uchar *pixel = __pixel_in_row(image, x, y, z);
    switch (IMAGE_PIXEL_BYTES) {
    case 1: *pixel = (uchar)words.x; break;
    case 2: *(global ushort *)pixel = (ushort)words.x; break;
    case 4: *(global uint *)pixel = words.x; break;
    case 8: vstore2(words.xy, 0, (global uint *)pixel); break;
    default: vstore4(words, 0, (global uint *)pixel);
    }
}
