// Work-item functions, barriers and fences.

uint get_work_dim(void);
size_t get_global_size(uint dimension);
size_t get_global_id(uint dimension);
size_t get_local_size(uint dimension);
size_t get_local_id(uint dimension);
size_t get_num_groups(uint dimension);
size_t get_group_id(uint dimension);
size_t get_global_offset(uint dimension);

void barrier(cl_mem_fence_flags flags);
void mem_fence(cl_mem_fence_flags flags);
void read_mem_fence(cl_mem_fence_flags flags);
void write_mem_fence(cl_mem_fence_flags flags);

#pragma since 2.0
size_t get_enqueued_local_size(uint dimension);
size_t get_local_linear_id(void) { return __place_in_group(); }

size_t get_global_linear_id(void) {
    size_t row = (get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - get_global_offset(1);
    return row * get_global_size(0) + get_global_id(0) - get_global_offset(0);
}

void work_group_barrier(cl_mem_fence_flags flags);
void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope);
