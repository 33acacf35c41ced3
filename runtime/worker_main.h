/* runtime/worker_main.h: a worker thread's life. */
#ifndef FILCH_RUNTIME_WORKER_MAIN_H
#define FILCH_RUNTIME_WORKER_MAIN_H

/* Takes the worker's record. */
void *filch_worker_main(void *record);

#endif
