#!/bin/bash
# Runs each of ffmpeg's OpenCL filters on the driver that OCL_ICD_VENDORS names, and compares the frames with those from
# another driver.
#
#     ffmpeg.sh PEER.icd
peer=$(realpath "${1:?usage: ffmpeg.sh PEER.icd}")
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

cat >programs.cl <<'END'
kernel void swirl(write_only image2d_t target, uint frame, read_only image2d_t source) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 place = convert_float2(at) / convert_float2(get_image_dim(target));
    write_imagef(target, at, read_imagef(source, sampler, 1.5f * place + 0.1f * sin(9.0f * place.yx + frame)));
}
kernel void ramp(write_only image2d_t target, uint frame) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(target, at, (float4)(at.x, at.y, frame, 200) / 255.0f);
}
END

# render GRAPH FILE
render() {
    ffmpeg -v error -y -init_hw_device opencl=device:0.0 -filter_hw_device device -filter_complex "$1" -frames:v 4 \
        -f rawvideo "$2"
}

# agree BYTES GRAPH: no sample of so many bytes may differ from the peer's by more than one step of 8 bits.
agree() {
    render "$2" ours.raw || return
    # tonemap reads a buffer that it never wrote. This makes the peer's start as zeros.
    MALLOC_PERTURB_=255 OCL_ICD_VENDORS=$peer render "$2" theirs.raw || return
    paste <(od -An -v -w"$1" -tu"$1" ours.raw) <(od -An -v -w"$1" -tu"$1" theirs.raw) |
        awk -v step=$((256 ** ($1 - 1))) 'NF != 2 || $1 - $2 > step || $2 - $1 > step { wrong++ }
            END { print wrong + 0, "of", NR, "samples differ"; exit (wrong > 0 || NR == 0) }'
}

# frames FORMAT [SOURCE]
frames() { echo "${2:-testsrc2}=size=200x120:rate=4,format=$1,hwupload"; }

# filter NAME FORMAT GRAPH
filter() {
    local bytes=1
    [[ $2 != *16* ]] || bytes=2
    tally "$1 $2" agree "$bytes" "$3,hwdownload,format=$2"
}

for format in yuv420p nv12 rgba yuv420p16; do
    filter avgblur "$format" "$(frames "$format"),avgblur_opencl=3"
    filter transpose "$format" "$(frames "$format"),transpose_opencl"
done
for name in boxblur dilation erosion prewitt roberts sobel unsharp; do
    filter "$name" yuv420p "$(frames yuv420p),${name}_opencl"
done
filter colorkey rgba "$(frames rgba),colorkey_opencl=red:0.3:0.2"
filter convolution yuv420p "$(frames yuv420p),convolution_opencl=0m='0 -1 0 -1 5 -1 0 -1 0'"
# In flat areas the last bit of a sample decides which features match, so the shaking picture is noisy.
shaking="testsrc2=size=240x160:rate=4,format=yuv420p,noise=alls=60,loop=8:1,crop=200:120:3*n*n:mod(5*n\,7)"
filter deshake yuv420p "$shaking,hwupload,deshake_opencl"
filter nlmeans yuv420p "$(frames yuv420p),nlmeans_opencl=s=8:r=5"
filter openclsrc rgba "openclsrc=source=programs.cl:kernel=ramp:size=200x120:format=rgba"
filter overlay yuv420p "$(frames yuv420p smptebars)[a];$(frames yuva420p)[b];[a][b]overlay_opencl=40:20"
filter pad yuv420p "$(frames yuv420p),pad_opencl=240:160:10:20:violet"
filter program yuv420p "$(frames yuv420p),program_opencl=source=programs.cl:kernel=swirl"
map="color=size=200x120:rate=4,format=gray16,geq=lum"
filter remap rgba "$(frames rgba)[a];$map=W-X,hwupload[x];$map=Y/2,hwupload[y];[a][x][y]remap_opencl"
high_range="setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc"
filter tonemap nv12 "$(frames p010),$high_range,tonemap_opencl=tonemap=hable:t=bt709:format=nv12"
filter xfade yuv420p "$(frames yuv420p)[a];$(frames yuv420p smptebars)[b];[a][b]xfade_opencl=fade:duration=1:offset=0"
totals
