/* Times another process fairly. Time counts while it computes or sleeps, but not while it waits for a busy machine or
 * is stopped, so neither makes a sound target look hung. */
#ifndef OPFUZZ_BASE_PROCESS_STOPWATCH_H
#define OPFUZZ_BASE_PROCESS_STOPWATCH_H

#include <stdint.h>
#include <sys/types.h>

/* Read a stopwatch about this often, in seconds. Of a much longer gap, only processor time is sure to count. */
#define STOPWATCH_TICK 0.02

typedef struct {
    pid_t watched;
    double counted;
    double last_clock;
    double last_processor;
} stopwatch;

void stopwatch_start(stopwatch *watch, pid_t watched);

/* The seconds counted since the start. */
double stopwatch_read(stopwatch *watch);

#endif
