// Softmax of each row of a matrix, a sub-group to a row: two reductions across its lanes.
//! options -cl-std=CL3.0
//! needs __opencl_c_subgroups cl_intel_required_subgroup_size
//! global 131072
//! group 64
//! input float 4194304 -8 8
//! output float 4194304
//! value int 512
//! tolerance 1e-6
__attribute__((intel_reqd_sub_group_size(16)))
kernel void run(global const float *scores, global float *weights, int columns) {
    int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    int lane = get_sub_group_local_id(), lanes = get_max_sub_group_size();
    scores += row * columns;
    weights += row * columns;

    float largest = -INFINITY;
    for (int column = lane; column < columns; column += lanes) largest = fmax(largest, scores[column]);
    largest = sub_group_reduce_max(largest);

    float sum = 0.0f;
    for (int column = lane; column < columns; column += lanes) {
        float weight = exp(scores[column] - largest);
        weights[column] = weight;
        sum += weight;
    }
    float scale = 1.0f / sub_group_reduce_add(sum);
    for (int column = lane; column < columns; column += lanes) weights[column] *= scale;
}
