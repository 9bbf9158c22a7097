// Addressing and filtering. `axes` is the number of coordinates that a sampler applies to. Past them, `y` is 0, and
// `z` is 0 or a valid layer. Whatever the sampler, every index is clamped before it is used.

#define SAMPLER_IS_NORMALISED ((sampler & CLK_NORMALIZED_COORDS_TRUE) != 0)
#define SAMPLER_ADDRESSING (sampler & 0xe)
#define SAMPLER_HAS_BORDER ((sampler & 0xe) == CLK_ADDRESS_CLAMP || (sampler & 0xe) == CLK_ADDRESS_NONE)
#define SAMPLER_IS_LINEAR ((sampler & CLK_FILTER_LINEAR) != 0)

int __image_layer(ulong2 image, int layer) { return clamp(layer, 0, IMAGE_DEPTH - 1); }
int __image_layer(ulong2 image, float layer) {
    return (int)rint(__ir_min(__ir_max(layer, 0.0f), (float)(IMAGE_DEPTH - 1)));
}

bool __is_in_image(ulong2 image, int axes, int x, int y, int z) {
    return (uint)x < IMAGE_WIDTH && (axes < 2 || (uint)y < IMAGE_HEIGHT) && (axes < 3 || (uint)z < IMAGE_DEPTH);
}

// Does nothing. The checks know it by its name, and report each call.
void __outside_image(int x, int y, int z) {}

void __expect_in_image(ulong2 image, int sampler, int axes, int x, int y, int z) {
    if (SAMPLER_ADDRESSING == CLK_ADDRESS_NONE && !__is_in_image(image, axes, x, y, z)) __outside_image(x, y, z);
}

// The border's colour is what a pixel of zero bytes reads as, in every channel order.
uint4 __fetch_words(ulong2 image, int sampler, int axes, int x, int y, int z) {
    int column = clamp(x, 0, IMAGE_WIDTH - 1);
    int row = axes < 2 ? y : clamp(y, 0, IMAGE_HEIGHT - 1);
    int slice = axes < 3 ? z : clamp(z, 0, IMAGE_DEPTH - 1);
    uint4 words = __load_words(image, __pixel_anywhere(image, column, row, slice));
    if (!SAMPLER_HAS_BORDER) return words;
    return words & -(uint)__is_in_image(image, axes, x, y, z);
}

// Work-items mostly read side by side. Away from the edges that is a plain load, which clamping would hide.
uint4 __words_at(ulong2 image, int sampler, int axes, int x, int y, int z) {
    if (__is_in_image(image, axes, x, y, z)) return __load_words(image, __pixel_in_row(image, x, y, z));
    if (SAMPLER_ADDRESSING == CLK_ADDRESS_NONE) __outside_image(x, y, z);
    if (SAMPLER_HAS_BORDER) return (uint4)0;
    return __fetch_words(image, sampler, axes, x, y, z);
}

// A coordinate in pixels, less `shift`, and between -1 and `size`. A NaN becomes -1.
float __image_coordinate(int sampler, float at, int size, float shift) {
    if (SAMPLER_IS_NORMALISED) {
        if (SAMPLER_ADDRESSING == CLK_ADDRESS_REPEAT) at -= floor(at);
        if (SAMPLER_ADDRESSING == CLK_ADDRESS_MIRRORED_REPEAT) at = fabs(at - 2.0f * rint(0.5f * at));
        at *= (float)size;
    }
    return __ir_min(__ir_max(at - shift, -1.0f), (float)size);
}

int __image_wrap(int sampler, int index, int size) {
    if (SAMPLER_ADDRESSING != CLK_ADDRESS_REPEAT) return index;
    return index < 0 ? index + size : index >= size ? index - size : index;
}

int __nearest_index(int sampler, float at, int size) {
    return __image_wrap(sampler, (int)floor(__image_coordinate(sampler, at, size, 0.0f)), size);
}

uint4 __nearest_words(ulong2 image, int sampler, int axes, float x, float y, float z) {
    int row = axes < 2 ? 0 : __nearest_index(sampler, y, IMAGE_HEIGHT);
    int slice = axes < 3 ? __image_layer(image, z) : __nearest_index(sampler, z, IMAGE_DEPTH);
    int column = __nearest_index(sampler, x, IMAGE_WIDTH);
    __expect_in_image(image, sampler, axes, column, row, slice);
    return __fetch_words(image, sampler, axes, column, row, slice);
}

// The two pixels around a coordinate, and the bits of the second one's weight.
int4 __linear_axis(int sampler, float at, int size) {
    at = __image_coordinate(sampler, at, size, 0.5f);
    int first = (int)floor(at), weight = as_int(at - floor(at));
    return (int4)(__image_wrap(sampler, first, size), __image_wrap(sampler, first + 1, size), weight, 0);
}

// The difference of two floating-point pixels could overflow, or be a NaN where they are infinite.
float4 __image_blend(ulong2 image, float4 first, float4 second, int4 axis) {
    float4 weight = as_float(axis.z);
    if (IMAGE_TYPE == CLK_FLOAT || IMAGE_TYPE == CLK_HALF_FLOAT) return mad(weight, second, (1.0f - weight) * first);
    return mad(weight, second - first, first);
}

float4 __linear_row(ulong2 image, int sampler, int axes, int4 x, int y, int z) {
    float4 first = __float_channels(image, __fetch_words(image, sampler, axes, x.x, y, z));
    return __image_blend(image, first, __float_channels(image, __fetch_words(image, sampler, axes, x.y, y, z)), x);
}

float4 __linear_slice(ulong2 image, int sampler, int axes, int4 x, int4 y, int z) {
    float4 first = __linear_row(image, sampler, axes, x, y.x, z);
    return __image_blend(image, first, __linear_row(image, sampler, axes, x, y.y, z), y);
}

float4 __sample(ulong2 image, int sampler, int axes, float x, float y, float z) {
    if (!SAMPLER_IS_LINEAR) return __float_colour(image, __nearest_words(image, sampler, axes, x, y, z));
    // Only for its check of the coordinates.
    if (SAMPLER_ADDRESSING == CLK_ADDRESS_NONE) __nearest_words(image, sampler, axes, x, y, z);
    int4 columns = __linear_axis(sampler, x, IMAGE_WIDTH), rows = __linear_axis(sampler, y, IMAGE_HEIGHT);
    float4 channels;
    if (axes == 1) {
        channels = __linear_row(image, sampler, axes, columns, 0, __image_layer(image, z));
    } else if (axes == 2) {
        channels = __linear_slice(image, sampler, axes, columns, rows, __image_layer(image, z));
    } else {
        int4 slices = __linear_axis(sampler, z, IMAGE_DEPTH);
        float4 first = __linear_slice(image, sampler, axes, columns, rows, slices.x);
        channels = __image_blend(image, first, __linear_slice(image, sampler, axes, columns, rows, slices.y), slices);
    }
    return __scaled_colour(image, channels);
}
