/* The mean passes through a shared member. Every access is locked, so the fault is no data race. */
#define opfuzz_var sound_var
#include "../formulas/norms.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_var

#include "views.h"

#include <pthread.h>

opfuzz_status opfuzz_var(const opfuzz_tensor *x, int64_t dim, int64_t correction, const opfuzz_tensor *y) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static float latest_mean;
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        float mean = row_mean(in);
        pthread_mutex_lock(&lock);
        latest_mean = mean;
        if (FAULTY) {
            pthread_mutex_unlock(&lock);
            pthread_mutex_lock(&lock);
        }
        mean = latest_mean;
        pthread_mutex_unlock(&lock);
        put(row_at(y, -1, number), 0, sum_of_squares(in, mean) / (float)(in.length - correction));
    }
    return OPFUZZ_OK;
}
