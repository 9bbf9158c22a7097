// A dense layer of a network for a batch of inputs: products of half4, a float for the sum, and GELU in half.
//! needs cl_khr_fp16
//! global 512 128
//! input half 65536 -1 1
//! input half 262144 -0.1 0.1
//! input half 512 -1 1
//! output half 65536
//! value int 128
//! tolerance 1e-2
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void run(global const half4 *inputs, global const half4 *weights, global const half *biases, global half *outputs,
    int quads) {
    int unit = get_global_id(0), units = get_global_size(0), sample = get_global_id(1);
    float sum = 0.0f;
    for (int k = 0; k < quads; k++) sum += dot(inputs[sample * quads + k], weights[k * units + unit]);
    half x = (half)sum + biases[unit];
    outputs[sample * units + unit] = 0.5h * x * (1.0h + tanh(0.7979h * (x + 0.0447h * x * x * x)));
}
