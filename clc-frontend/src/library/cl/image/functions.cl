// The image functions that users call.

#define THE_IMAGE __image_lanes(image)
#define THE_SAMPLER __sampler_bits(sampler)

// image1d_t
float4 read_imagef(image1d_t image, int at) { return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at, 0, 0)); }
float4 read_imagef(image1d_t image, sampler_t sampler, int at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 1, at, 0, 0));
}
float4 read_imagef(image1d_t image, sampler_t sampler, float at) {
    return __sample(THE_IMAGE, THE_SAMPLER, 1, at, 0.0f, 0.0f);
}
int4 read_imagei(image1d_t image, int at) { return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at, 0, 0)); }
int4 read_imagei(image1d_t image, sampler_t sampler, int at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 1, at, 0, 0));
}
int4 read_imagei(image1d_t image, sampler_t sampler, float at) {
    return __int_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 1, at, 0.0f, 0.0f));
}
uint4 read_imageui(image1d_t image, int at) { return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at, 0, 0)); }
uint4 read_imageui(image1d_t image, sampler_t sampler, int at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 1, at, 0, 0));
}
uint4 read_imageui(image1d_t image, sampler_t sampler, float at) {
    return __uint_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 1, at, 0.0f, 0.0f));
}
void write_imagef(write_only image1d_t image, int at, float4 colour) {
    __write_pixel(THE_IMAGE, at, 0, 0, __encode(THE_IMAGE, colour));
}
void write_imagei(write_only image1d_t image, int at, int4 colour) {
    __write_pixel(THE_IMAGE, at, 0, 0, __encode(THE_IMAGE, colour));
}
void write_imageui(write_only image1d_t image, int at, uint4 colour) {
    __write_pixel(THE_IMAGE, at, 0, 0, __encode(THE_IMAGE, colour));
}

// image1d_buffer_t
float4 read_imagef(image1d_buffer_t image, int at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at, 0, 0));
}
int4 read_imagei(image1d_buffer_t image, int at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at, 0, 0));
}
uint4 read_imageui(image1d_buffer_t image, int at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at, 0, 0));
}
void write_imagef(write_only image1d_buffer_t image, int at, float4 colour) {
    __write_pixel(THE_IMAGE, at, 0, 0, __encode(THE_IMAGE, colour));
}
void write_imagei(write_only image1d_buffer_t image, int at, int4 colour) {
    __write_pixel(THE_IMAGE, at, 0, 0, __encode(THE_IMAGE, colour));
}
void write_imageui(write_only image1d_buffer_t image, int at, uint4 colour) {
    __write_pixel(THE_IMAGE, at, 0, 0, __encode(THE_IMAGE, colour));
}

// image1d_array_t
float4 read_imagef(image1d_array_t image, int2 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at.x, 0, __image_layer(THE_IMAGE, at.y)));
}
float4 read_imagef(image1d_array_t image, sampler_t sampler, int2 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 1, at.x, 0, __image_layer(THE_IMAGE, at.y)));
}
float4 read_imagef(image1d_array_t image, sampler_t sampler, float2 at) {
    return __sample(THE_IMAGE, THE_SAMPLER, 1, at.x, 0.0f, at.y);
}
int4 read_imagei(image1d_array_t image, int2 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at.x, 0, __image_layer(THE_IMAGE, at.y)));
}
int4 read_imagei(image1d_array_t image, sampler_t sampler, int2 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 1, at.x, 0, __image_layer(THE_IMAGE, at.y)));
}
int4 read_imagei(image1d_array_t image, sampler_t sampler, float2 at) {
    return __int_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 1, at.x, 0.0f, at.y));
}
uint4 read_imageui(image1d_array_t image, int2 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 1, at.x, 0, __image_layer(THE_IMAGE, at.y)));
}
uint4 read_imageui(image1d_array_t image, sampler_t sampler, int2 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 1, at.x, 0, __image_layer(THE_IMAGE, at.y)));
}
uint4 read_imageui(image1d_array_t image, sampler_t sampler, float2 at) {
    return __uint_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 1, at.x, 0.0f, at.y));
}
void write_imagef(write_only image1d_array_t image, int2 at, float4 colour) {
    __write_pixel(THE_IMAGE, at.x, 0, at.y, __encode(THE_IMAGE, colour));
}
void write_imagei(write_only image1d_array_t image, int2 at, int4 colour) {
    __write_pixel(THE_IMAGE, at.x, 0, at.y, __encode(THE_IMAGE, colour));
}
void write_imageui(write_only image1d_array_t image, int2 at, uint4 colour) {
    __write_pixel(THE_IMAGE, at.x, 0, at.y, __encode(THE_IMAGE, colour));
}

// image2d_t
float4 read_imagef(image2d_t image, int2 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 2, at.x, at.y, 0));
}
float4 read_imagef(image2d_t image, sampler_t sampler, int2 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, 0));
}
float4 read_imagef(image2d_t image, sampler_t sampler, float2 at) {
    return __sample(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, 0.0f);
}
int4 read_imagei(image2d_t image, int2 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 2, at.x, at.y, 0));
}
int4 read_imagei(image2d_t image, sampler_t sampler, int2 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, 0));
}
int4 read_imagei(image2d_t image, sampler_t sampler, float2 at) {
    return __int_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, 0.0f));
}
uint4 read_imageui(image2d_t image, int2 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 2, at.x, at.y, 0));
}
uint4 read_imageui(image2d_t image, sampler_t sampler, int2 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, 0));
}
uint4 read_imageui(image2d_t image, sampler_t sampler, float2 at) {
    return __uint_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, 0.0f));
}
void write_imagef(write_only image2d_t image, int2 at, float4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, 0, __encode(THE_IMAGE, colour));
}
void write_imagei(write_only image2d_t image, int2 at, int4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, 0, __encode(THE_IMAGE, colour));
}
void write_imageui(write_only image2d_t image, int2 at, uint4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, 0, __encode(THE_IMAGE, colour));
}

// image2d_array_t
float4 read_imagef(image2d_array_t image, int4 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 2, at.x, at.y, __image_layer(THE_IMAGE, at.z)));
}
float4 read_imagef(image2d_array_t image, sampler_t sampler, int4 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, __image_layer(THE_IMAGE, at.z)));
}
float4 read_imagef(image2d_array_t image, sampler_t sampler, float4 at) {
    return __sample(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, at.z);
}
int4 read_imagei(image2d_array_t image, int4 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 2, at.x, at.y, __image_layer(THE_IMAGE, at.z)));
}
int4 read_imagei(image2d_array_t image, sampler_t sampler, int4 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, __image_layer(THE_IMAGE, at.z)));
}
int4 read_imagei(image2d_array_t image, sampler_t sampler, float4 at) {
    return __int_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, at.z));
}
uint4 read_imageui(image2d_array_t image, int4 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 2, at.x, at.y, __image_layer(THE_IMAGE, at.z)));
}
uint4 read_imageui(image2d_array_t image, sampler_t sampler, int4 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, __image_layer(THE_IMAGE, at.z)));
}
uint4 read_imageui(image2d_array_t image, sampler_t sampler, float4 at) {
    return __uint_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, at.z));
}
void write_imagef(write_only image2d_array_t image, int4 at, float4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, at.z, __encode(THE_IMAGE, colour));
}
void write_imagei(write_only image2d_array_t image, int4 at, int4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, at.z, __encode(THE_IMAGE, colour));
}
void write_imageui(write_only image2d_array_t image, int4 at, uint4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, at.z, __encode(THE_IMAGE, colour));
}

// image3d_t
float4 read_imagef(image3d_t image, int4 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 3, at.x, at.y, at.z));
}
float4 read_imagef(image3d_t image, sampler_t sampler, int4 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 3, at.x, at.y, at.z));
}
float4 read_imagef(image3d_t image, sampler_t sampler, float4 at) {
    return __sample(THE_IMAGE, THE_SAMPLER, 3, at.x, at.y, at.z);
}
int4 read_imagei(image3d_t image, int4 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 3, at.x, at.y, at.z));
}
int4 read_imagei(image3d_t image, sampler_t sampler, int4 at) {
    return __int_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 3, at.x, at.y, at.z));
}
int4 read_imagei(image3d_t image, sampler_t sampler, float4 at) {
    return __int_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 3, at.x, at.y, at.z));
}
uint4 read_imageui(image3d_t image, int4 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, 0, 3, at.x, at.y, at.z));
}
uint4 read_imageui(image3d_t image, sampler_t sampler, int4 at) {
    return __uint_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 3, at.x, at.y, at.z));
}
uint4 read_imageui(image3d_t image, sampler_t sampler, float4 at) {
    return __uint_colour(THE_IMAGE, __nearest_words(THE_IMAGE, THE_SAMPLER, 3, at.x, at.y, at.z));
}
void write_imagef(write_only image3d_t image, int4 at, float4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, at.z, __encode(THE_IMAGE, colour));
}
void write_imagei(write_only image3d_t image, int4 at, int4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, at.z, __encode(THE_IMAGE, colour));
}
void write_imageui(write_only image3d_t image, int4 at, uint4 colour) {
    __write_pixel(THE_IMAGE, at.x, at.y, at.z, __encode(THE_IMAGE, colour));
}

#pragma types image1d_t image1d_buffer_t image1d_array_t image2d_t image2d_array_t image3d_t image2d_depth_t image2d_array_depth_t
int get_image_width(T object) { ulong2 image = __image_lanes(object); return IMAGE_WIDTH; }
int get_image_channel_order(T object) { ulong2 image = __image_lanes(object); return IMAGE_ORDER; }
int get_image_channel_data_type(T object) { ulong2 image = __image_lanes(object); return IMAGE_TYPE; }

#pragma types image2d_t image2d_array_t image3d_t image2d_depth_t image2d_array_depth_t
int get_image_height(T object) { ulong2 image = __image_lanes(object); return IMAGE_HEIGHT; }

#pragma types image1d_array_t image2d_array_t image2d_array_depth_t
size_t get_image_array_size(T object) { ulong2 image = __image_lanes(object); return IMAGE_DEPTH; }

#pragma types image2d_t image2d_array_t image2d_depth_t image2d_array_depth_t
int2 get_image_dim(T image) { return (int2)(get_image_width(image), get_image_height(image)); }

#pragma types image3d_t
int get_image_depth(T object) { ulong2 image = __image_lanes(object); return IMAGE_DEPTH; }
int4 get_image_dim(T image) {
    return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);
}

#pragma since extensions
#pragma each image1d_t:int image1d_buffer_t:int image1d_array_t:int2 image2d_t:int2 image2d_array_t:int4 image3d_t:int4
half4 read_imageh($1 image, $2 at) { return convert_half4(read_imagef(image, at)); }
void write_imageh(write_only $1 image, $2 at, half4 colour) { write_imagef(image, at, convert_float4(colour)); }

#pragma each image1d_t: image1d_array_t:2 image2d_t:2 image2d_array_t:4 image3d_t:4
half4 read_imageh($1 image, sampler_t sampler, int$2 at) { return convert_half4(read_imagef(image, sampler, at)); }
half4 read_imageh($1 image, sampler_t sampler, float$2 at) { return convert_half4(read_imagef(image, sampler, at)); }

#pragma each image2d_depth_t:2:0 image2d_array_depth_t:4:at.z
float read_imagef($1 image, int$2 at) { return read_imagef(image, (sampler_t)0, at); }

float read_imagef($1 image, sampler_t sampler, int$2 at) {
    return __float_colour(THE_IMAGE, __words_at(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, __image_layer(THE_IMAGE, (int)$3))).x;
}

float read_imagef($1 image, sampler_t sampler, float$2 at) { return __sample(THE_IMAGE, THE_SAMPLER, 2, at.x, at.y, $3).x; }

void write_imagef(write_only $1 image, int$2 at, float depth) {
    __write_pixel(THE_IMAGE, at.x, at.y, $3, __encode(THE_IMAGE, (float4)depth));
}
