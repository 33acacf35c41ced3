/* runtime/spin.h: a brief spin before a sleep, for as long as that pays. */
#ifndef FILCH_RUNTIME_SPIN_H
#define FILCH_RUNTIME_SPIN_H

#include "runtime/event.h"

/* One thread's experience with one kind of wait. Zero is a good start. */
struct filch_spinner {
    uint8_t failures;        /* spins in a row that ended in a sleep */
    uint8_t skips;           /* short waits to sit out before the next spin */
    uint8_t yields_in_a_row; /* spins that succeeded only once they yielded */
    bool slept_long;
};

/* Polls the condition for some microseconds at most, and returns whether it came to hold. */
bool filch_spin(struct filch_spinner *spinner, filch_condition holds, void *ctx, int64_t deadline);

/* Reports how long the sleep after filch_spin() lasted. */
void filch_spinner_slept(struct filch_spinner *spinner, int64_t time);

#endif
