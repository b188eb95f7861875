// Barriers, fences and clocks.

INLINE void __syncthreads(void) { sync_threads(); }
INLINE int __syncthreads_count(int predicate) { return sync_threads_count(predicate); }
INLINE int __syncthreads_and(int predicate) { return sync_threads_and(predicate); }
INLINE int __syncthreads_or(int predicate) { return sync_threads_or(predicate); }
INLINE void __syncwarp(unsigned mask = ~0U) { sync_warp(mask); }
INLINE void __threadfence_block(void) { atomic_fence(memory_order_seq_cst, memory_scope_block); }
INLINE void __threadfence(void) { atomic_fence(memory_order_seq_cst, memory_scope_device); }
INLINE void __threadfence_system(void) { atomic_fence(memory_order_seq_cst, memory_scope_system); }
INLINE long long clock64(void) { return clock(); }
INLINE void __nanosleep(unsigned nanoseconds) { sleep_ns(nanoseconds); }
INLINE void cudaGridDependencySynchronize(void) { asm volatile("griddepcontrol.wait;" ::: "memory"); }
INLINE void cudaTriggerProgrammaticLaunchCompletion(void) { asm volatile("griddepcontrol.launch_dependents;"); }
#define __trap __builtin_trap
#define __brkpt __builtin_trap
