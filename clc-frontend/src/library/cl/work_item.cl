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
