/* usage: guest_unloading LIBRARY
 *
 * Loads filch, uses it and unloads it, many times. The thread that did so then exits, and the
 * process forks: both run whatever filch and liburcu have left registered.
 * It links with neither, nor with the tests' support, as that would keep them loaded.
 */
#include <dlfcn.h>
#include <filch/filch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 50,
    LOADS_PER_THREAD = 4
};

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "failed: %s\n", what);
    abort();
}

static void *look_up(void *library, const char *name)
{
    void *address = dlsym(library, name);
    require(address, name);
    return address;
}

#define CALL(name) (__extension__(__typeof__(&(name))) look_up(library, #name))

static void *identity(void *arg)
{
    return arg;
}

static void use(void *library)
{
    filch_pool *pool = NULL;
    filch_future *future = NULL;
    void *result = NULL;
    require(CALL(filch_pool_create)(&pool, NULL) == 0, "create");
    require(CALL(filch_schedule)(pool, 0, identity, library, &future) == 0, "schedule");
    require(CALL(filch_future_get)(future, FILCH_FOREVER, &result) == 0, "get");
    require(result == library, "result");
    CALL(filch_future_release)(future);
    require(CALL(filch_pool_destroy)(pool) == 0, "destroy");
}

static void *load_use_and_unload(void *path)
{
    for (int i = 0; i < LOADS_PER_THREAD; i++) {
        void *library = dlopen(path, RTLD_NOW);
        require(library, library ? "" : dlerror());
        use(library);
        require(dlclose(library) == 0, "dlclose");
    }
    return NULL;
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: guest_unloading LIBRARY");
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, load_use_and_unload, argv[1]) == 0, "thread");
        require(pthread_join(thread, NULL) == 0, "join");
    }
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    int status = 1;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "fork");
    return 0;
}
