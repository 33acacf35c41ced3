/* An epoll server on loopback that offloads its requests to a pool.
 *
 * A connection carries one line, "WORK DEADLINE", both in milliseconds, and gets one line back:
 *   ok        the work is done
 *   timeout   the deadline passed, in the queue or in mid-work
 *   busy      the pool is full or draining, so the request was shed
 *   bad       the line is not two numbers
 * SIGTERM or Ctrl-C stops it listening; it exits when every accepted request has its answer.
 * Only the loop touches sockets. Results reach it through a completion queue's descriptor.
 * Usage: server [PORT]      then: echo 100 500 | nc 127.0.0.1 PORT */
#include "example.h"

#include <filch/executor.h>

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    WORKERS = 2,
    QUEUE = 2,
    MAX_DESCRIPTORS = 512,
    MAX_MILLISECONDS = 3600 * 1000,
};

struct request {
    int socket;
    char line[32];
    size_t length;
    int64_t work, deadline;
};

struct server {
    filch_pool *pool;
    filch_completions *completions;
    int epoll, signals;
    int listener; /* -1 once draining */
    int in_flight;
    struct request requests[MAX_DESCRIPTORS]; /* indexed by socket */
};

/* Stands for real work. A task that blocks in poll() would add filch_interrupt_fd() to its set. */
static void *handle(void *arg)
{
    const struct request *request = arg;
    filch_sleep(request->work);
    return NULL;
}

static int checked(int result, const char *call)
{
    if (result < 0)
        err(1, "%s", call);
    return result;
}

static void watch(const struct server *server, int fd)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    checked(epoll_ctl(server->epoll, EPOLL_CTL_ADD, fd, &event), "epoll_ctl");
}

static void answer(int socket, const char *line)
{
    send(socket, line, strlen(line), MSG_NOSIGNAL); /* fails only if the client has gone */
    close(socket);
}

static bool parse_milliseconds(char **text, int64_t *time)
{
    const char *start = *text;
    long number = strtol(start, text, 10);
    if (*text == start || number < 0 || number > MAX_MILLISECONDS)
        return false;
    *time = number * FILCH_MILLISECONDS;
    return true;
}

static bool parse(struct request *request)
{
    char *text = request->line;
    return parse_milliseconds(&text, &request->work) &&
           parse_milliseconds(&text, &request->deadline) && (*text == '\r' || *text == '\n');
}

static void offload(struct server *server, struct request *request)
{
    filch_future *future;
    if (filch_completions_submit(server->completions, handle, request, &future) != 0) {
        answer(request->socket, "busy\n");
        return;
    }
    server->in_flight++;
    if (filch_future_cancel_after(future, request->deadline) != 0)
        filch_future_cancel(future, true); /* never let it run without a deadline */
    filch_future_release(future);          /* the completion queue has a handle of its own */
}

static void on_readable(struct server *server, struct request *request)
{
    size_t room = sizeof request->line - 1 - request->length;
    ssize_t got = read(request->socket, request->line + request->length, room);
    if (got < 0 && errno == EAGAIN)
        return;
    if (got > 0) {
        request->length += (size_t)got;
        if (!strchr(request->line, '\n') && (size_t)got < room)
            return;
    }
    checked(epoll_ctl(server->epoll, EPOLL_CTL_DEL, request->socket, NULL), "epoll_ctl");
    if (parse(request))
        offload(server, request);
    else
        answer(request->socket, "bad\n");
}

static void on_connection(struct server *server)
{
    int socket = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= MAX_DESCRIPTORS) {
        answer(socket, "busy\n");
    } else if (socket >= 0) {
        server->requests[socket] = (struct request){.socket = socket};
        watch(server, socket);
    }
}

/* Every accepted request comes through here once, cancelled or not, and no task uses it after. */
static void on_completions(struct server *server)
{
    filch_future *future;
    while (filch_completions_take(server->completions, 0, &future) == 0) {
        const struct request *request = filch_future_arg(future);
        bool done = filch_future_outcome(future) == FILCH_SUCCEEDED;
        answer(request->socket, done ? "ok\n" : "timeout\n");
        filch_future_release(future);
        server->in_flight--;
    }
}

static void on_signal(struct server *server)
{
    close(server->signals);
    close(server->listener);
    server->listener = -1;
    MUST(filch_shutdown(server->pool)); /* queued requests still run, and deadlines still fire */
}

static int listen_on_loopback(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = checked(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "socket");
    checked(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), "setsockopt");
    checked(bind(fd, (struct sockaddr *)&address, size), "bind");
    checked(listen(fd, SOMAXCONN), "listen");
    checked(getsockname(fd, (struct sockaddr *)&address, &size), "getsockname");
    printf("listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
    checked(fflush(stdout), "writing");
    return fd;
}

/* Workers block signals themselves, so only this thread's mask matters. */
static int open_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGINT);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return checked(signalfd(-1, &set, SFD_CLOEXEC), "signalfd");
}

static void serve(struct server *server)
{
    int completed = MUST(filch_completions_fd(server->completions));
    watch(server, completed);
    watch(server, server->signals);
    watch(server, server->listener);
    while (server->listener >= 0 || server->in_flight > 0) {
        struct epoll_event event;
        if (epoll_wait(server->epoll, &event, 1, -1) != 1)
            continue;
        if (event.data.fd == completed)
            on_completions(server);
        else if (event.data.fd == server->listener)
            on_connection(server);
        else if (event.data.fd == server->signals)
            on_signal(server);
        else
            on_readable(server, &server->requests[event.data.fd]);
    }
}

int main(int argc, char **argv)
{
    int port = number_argument(argc, argv, "a port", 0); /* 0: any free one */
    if (port > UINT16_MAX)
        errx(2, "a port is at most %d", UINT16_MAX);

    static struct server server;
    MUST(filch_new_thread_pool_executor(&server.pool, WORKERS, WORKERS, 0, FILCH_SECONDS, QUEUE,
                                        NULL, FILCH_ABORT));
    MUST(filch_completions_create(&server.completions, server.pool));
    server.epoll = checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
    server.signals = open_signals();
    server.listener = listen_on_loopback((uint16_t)port);

    serve(&server);

    filch_completions_destroy(server.completions);
    MUST(filch_pool_destroy(server.pool));
    puts("drained");
    return 0;
}
