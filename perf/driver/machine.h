/* What the machine is, and what state it is in. */
#ifndef PERF_MACHINE_H
#define PERF_MACHINE_H

#include "basics.h"

void describe_machine(char *text, size_t size);

/* Confines this thread to the nth of the CPUs that it may use, if there is one. */
void pin_to_cpu(int nth);

/* How many steps of churn take this many ns. */
size_t churn_steps(size_t time);

/* The ns for a cache line to go to another CPU and back; 0 if there is no other. On a virtual
 * machine it changes as the host moves the CPUs, and contended results change with it. */
double probe_line_trip(void);

/* The ns from waking a sleeping thread to its running. */
double probe_wake_up(void);

/* Starts or stops a thread that keeps one CPU busy. */
void set_busy_neighbour(bool busy);

#endif
