/* A test is a kernel of expectations. Its buffer gets the line of the first that fails, and how many were met.
 * `zero` is 0, but the compiler cannot know that, so an expression that holds it is worked out at run time. */
#define TEST(name) kernel void name(global int *results, int zero, global uint *memory)
#define EXPECT(...) ((__VA_ARGS__) ? results[1]++ : results[0] ? 0 : (results[0] = __LINE__))
#define SAME(a, ...) EXPECT(all((a) == (__VA_ARGS__)))
#define HAS_TYPE(type, ...) EXPECT(__builtin_types_compatible_p(type, __typeof__(__VA_ARGS__)))
