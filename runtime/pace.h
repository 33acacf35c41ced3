/* runtime/pace.h: how finely to split a loop, from what its body has cost on this thread. */
#ifndef FILCH_RUNTIME_PACE_H
#define FILCH_RUNTIME_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The smallest piece worth forking, or SIZE_MAX for a loop too short to share. */
size_t filch_pace_chunk(uintptr_t body, size_t items, int workers);

/* Whether this run of a short loop should be timed. Doing so every time would cost too much. */
bool filch_pace_wants_sample(uintptr_t body);

void filch_pace_record(uintptr_t body, size_t items, int64_t time);

/* The body is then taken to be slow. */
void filch_pace_forget(uintptr_t body);

#endif
