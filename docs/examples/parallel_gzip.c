/* Compresses standard input on every CPU, in order and in bounded memory.
 *
 * Each block becomes a gzip member of its own; gunzip reads members back to back. The blocks in
 * flight form a ring. Reusing a slot means first waiting for its future and writing it out, which
 * keeps the order and bounds the memory, however slow the reader or the writer is.
 * Usage: parallel_gzip < FILE > FILE.gz */
#include "example.h"

#include <stdio.h>
#include <zlib.h>

enum {
    BLOCK_SIZE = 256 * 1024,
    GZIP_WINDOW_BITS = 15 + 16, /* the largest window, with a gzip header */
    MEMORY_LEVEL = 8,
};

struct block {
    filch_future *future; /* NULL while the slot is free */
    size_t input_size, output_size;
    unsigned char input[BLOCK_SIZE];
    unsigned char output[BLOCK_SIZE + BLOCK_SIZE / 4]; /* random data grows a little */
};

static void *compress_block(void *arg)
{
    struct block *block = arg;
    z_stream stream = {.next_in = block->input,
                       .avail_in = (uInt)block->input_size,
                       .next_out = block->output,
                       .avail_out = sizeof block->output};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status != Z_OK)
        return filch_fail(status);
    status = deflate(&stream, Z_FINISH);
    block->output_size = stream.total_out;
    deflateEnd(&stream);
    return status == Z_STREAM_END ? NULL : filch_fail(Z_BUF_ERROR);
}

static void write_out(struct block *block)
{
    if (!block->future)
        return;
    if (filch_future_get(block->future, FILCH_FOREVER, NULL) != 0)
        errx(1, "zlib: %s", zError(filch_last_failure()));
    filch_future_release(block->future);
    block->future = NULL;
    if (fwrite(block->output, 1, block->output_size, stdout) != block->output_size)
        err(1, "writing");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        errx(2, "usage: %s < FILE > FILE.gz", argv[0]);
    size_t slots = 2 * (size_t)filch_cpu_count(); /* workers stay busy during a read or a write */
    struct block *ring = allocate(slots, sizeof *ring);
    filch_pool *pool;
    MUST(filch_pool_create(&pool, NULL));

    size_t next = 0;
    do { /* at least once: even empty input needs one member */
        struct block *block = &ring[next++ % slots];
        write_out(block);
        block->input_size = fread(block->input, 1, BLOCK_SIZE, stdin);
        if (ferror(stdin))
            err(1, "reading");
        MUST(filch_submit(pool, compress_block, block, &block->future));
    } while (!feof(stdin));
    for (size_t i = 0; i < slots; i++)
        write_out(&ring[(next + i) % slots]);
    if (fflush(stdout) != 0)
        err(1, "writing");

    free(ring);
    return MUST(filch_pool_destroy(pool));
}
