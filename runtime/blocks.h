/* runtime/blocks.h: recycled memory for boxes and callbacks.
 *
 * The cache belongs to the process, not to a pool, as a future may outlive its pool.
 */
#ifndef FILCH_RUNTIME_BLOCKS_H
#define FILCH_RUNTIME_BLOCKS_H

#include <stdbool.h>

#define FILCH_BLOCK_USABLE 120

/* Aligned to 64 bytes, or NULL if there is no memory. Any thread may recycle it. */
void *filch_block_obtain(void);
void filch_block_recycle(void *memory);

/* Whether so much has gone back to malloc that its heap is worth trimming, and doing that. */
bool filch_blocks_want_trim(void);
void filch_blocks_trim(void);

#endif
