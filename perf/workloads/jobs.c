/* Three real jobs: compressing blocks, hashing a directory tree, and serving requests. */
#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Dies with errno's message unless the system call worked. */
#define CHECK(condition) REQUIRE(condition, "%s: %s", #condition, strerror(errno))

enum {
    BLOCK_BYTES = 16 << 10
};

/* Words from a small vocabulary, which compress about as well as prose does. */
static void write_text(unsigned char *text, size_t length, uint64_t seed)
{
    uint64_t word = 0;

    for (size_t i = 0; i < length; i++) {
        text[i] = word ? (unsigned char)('a' + word % 26) : ' ';
        word = word ? word / 26 : churn(churn(seed * length + i, 3) >> 55, 3) >> 40;
    }
}

/* ---- Compression: size blocks, collected in order, with a burst of them in flight. ---- */

struct block {
    void *future;
    uLongf packed_bytes;
    unsigned char text[BLOCK_BYTES], packed[BLOCK_BYTES];
};

static void *compress_block(void *arg)
{
    struct block *block = arg;

    block->packed_bytes = sizeof block->packed;
    REQUIRE(compress(block->packed, &block->packed_bytes, block->text, BLOCK_BYTES) == Z_OK,
            "zlib could not compress a block");
    return block;
}

static void check_block(const struct block *block)
{
    unsigned char text[BLOCK_BYTES];
    uLongf bytes = sizeof text;

    REQUIRE(uncompress(text, &bytes, block->packed, block->packed_bytes) == Z_OK &&
                bytes == BLOCK_BYTES && memcmp(text, block->text, bytes) == 0,
            "a block does not decompress to its text");
}

static struct outcome compress_blocks(size_t size)
{
    void *pool = open_pool(POOL_FIXED);
    struct block *blocks = allocate(size, sizeof *blocks);

    for (size_t i = 0; i < size; i++)
        write_text(blocks[i].text, BLOCK_BYTES, i);
    struct stopwatch watch = start_stopwatch();
    for (size_t sent = 0, done = 0; done < size; done++) {
        for (; sent < done + next_burst(done, size); sent++)
            blocks[sent].future = trial.contestant.submit(pool, compress_block, &blocks[sent]);
        REQUIRE(trial.contestant.get(blocks[done].future) == &blocks[done], "a future is wrong");
    }
    struct outcome outcome = stop_stopwatch(watch, size);

    for (size_t i = 0; i < size; i++)
        check_block(&blocks[i]);
    free(blocks);
    return outcome;
}

/* ---- Hashing: a walk over size cached files of up to 16 kB, with a task for each. ---- */

enum {
    FILES_PER_FOLDER = 32,
    OPEN_FOLDERS = 8,
};

static struct {
    char *root;
    size_t files;
    uint64_t checksum;
} planted;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_tree(void)
{
    nftw(planted.root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void plant_file(size_t number)
{
    unsigned char text[BLOCK_BYTES];
    size_t bytes = churn(number, 3) % sizeof text;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%zu", planted.root, number / FILES_PER_FOLDER);
    CHECK(number % FILES_PER_FOLDER != 0 || mkdir(path, S_IRWXU) == 0);
    snprintf(path, sizeof path, "%s/%zu/%zu", planted.root, number / FILES_PER_FOLDER, number);
    write_text(text, bytes, number);
    FILE *file = fopen(path, "we");
    CHECK(file && fwrite(text, 1, bytes, file) == bytes && fclose(file) == 0);
    planted.checksum += crc32_z(0, text, bytes);
}

/* The tree is kept, and only grows, from round to round. */
static void plant_tree(size_t files)
{
    if (!planted.root) {
        const char *folder = getenv("TMPDIR");

        CHECK(asprintf(&planted.root, "%s/filch-perf-XXXXXX", folder ? folder : P_tmpdir) > 0);
        CHECK(mkdtemp(planted.root));
        atexit(remove_tree);
    }
    while (planted.files < files)
        plant_file(planted.files++);
}

static void *hash_file(void *path)
{
    unsigned char text[BLOCK_BYTES];
    uLong hash = 0;
    ssize_t bytes;
    int file = open(path, O_RDONLY | O_CLOEXEC);

    CHECK(file >= 0);
    while ((bytes = read(file, text, sizeof text)) > 0)
        hash = crc32_z(hash, text, (size_t)bytes);
    close(file);
    free(path);
    tally_add(hash);
    return NULL;
}

static int hash_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    if (type == FTW_F) {
        char *copy = strdup(path);

        CHECK(copy);
        trial.contestant.execute(trial.pool, hash_file, copy);
    }
    return 0;
}

static struct outcome hash_tree(size_t size)
{
    open_pool(POOL_FIXED);
    plant_tree(size);

    struct stopwatch watch = start_stopwatch();
    CHECK(nftw(planted.root, hash_entry, OPEN_FOLDERS, FTW_PHYS) == 0);
    flush_pool();
    tally_await(planted.files);
    struct outcome outcome = stop_stopwatch(watch, planted.files);

    tally_check(planted.files, planted.checksum);
    return outcome;
}

/* ---- Serving: an event loop reads size requests from loopback, and tasks answer them. ---- */

enum {
    CONNECTIONS = 16
}; /* each has one request in flight */

struct sockets {
    struct pollfd ends[CONNECTIONS];
    size_t requests;
};

static struct sockets clients, servers;

static void send_number(int socket, size_t number)
{
    CHECK(send(socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number);
}

/* Passes each number that arrives to handle, until all of the round's have. */
static void receive_numbers(struct sockets *side, void (*handle)(size_t connection, size_t number))
{
    for (size_t received = 0; received < side->requests;) {
        CHECK(poll(side->ends, CONNECTIONS, -1) > 0 || errno == EINTR);
        for (size_t i = 0; i < CONNECTIONS; i++) {
            size_t number;

            if (!side->ends[i].revents)
                continue;
            CHECK(recv(side->ends[i].fd, &number, sizeof number, MSG_WAITALL) == sizeof number);
            handle(i, number);
            received++;
        }
    }
}

/* Request n travels on connection n % CONNECTIONS. */
static void *answer(void *request)
{
    churn(from_arg(request), trial.steps);
    send_number(servers.ends[from_arg(request) % CONNECTIONS].fd, from_arg(request));
    tally_add(from_arg(request));
    return NULL;
}

static void offload(size_t connection, size_t request)
{
    REQUIRE(request % CONNECTIONS == connection, "a reply went to the wrong client");
    trial.contestant.execute(trial.pool, answer, to_arg(request));
}

static void ask_again(size_t connection, size_t answered)
{
    if (answered + CONNECTIONS < clients.requests)
        send_number(clients.ends[connection].fd, answered + CONNECTIONS);
}

static void *run_clients(void *unused)
{
    for (size_t i = 0; i < CONNECTIONS && i < clients.requests; i++)
        send_number(clients.ends[i].fd, i);
    receive_numbers(&clients, ask_again);
    return unused;
}

static struct pollfd watch_socket(int socket)
{
    CHECK(setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    return (struct pollfd){.fd = socket, .events = POLLIN};
}

static void connect_clients(void)
{
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *address = (struct sockaddr *)&loopback;
    socklen_t length = sizeof loopback;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    CHECK(bind(listener, address, length) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, address, &length) == 0); /* the port that the kernel chose */
    for (size_t i = 0; i < CONNECTIONS; i++) {
        clients.ends[i] = watch_socket(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        CHECK(connect(clients.ends[i].fd, address, length) == 0);
        servers.ends[i] = watch_socket(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
    }
    close(listener);
}

static struct outcome serve(size_t size)
{
    if (!trial.pool)
        connect_clients();
    open_pool(POOL_FIXED);
    clients.requests = servers.requests = size;

    struct stopwatch watch = start_stopwatch();
    pthread_t *client_thread = start_threads(1, run_clients, NULL);
    receive_numbers(&servers, offload);
    flush_pool();
    join_threads(client_thread, 1);
    struct outcome outcome = stop_stopwatch(watch, size);

    tally_await(size);
    tally_check_numbered(size);
    return outcome;
}

const struct workload job_workloads[] = {
    {"compress", compress_blocks, CAN_EXECUTE},
    {"hash-tree", hash_tree, CAN_EXECUTE},
    {"serve", serve, CAN_EXECUTE},
    {0},
};
