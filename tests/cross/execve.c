/* tests/cross/execve.c: lets Criterion work under qemu-user.
 *
 * Criterion runs each case by executing its own program again, which the host's kernel can't do
 * with a foreign one. This execve() takes the place of libc's, and puts the emulator in front.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_WORDS = 64
};

int execve(const char *path, char *const argv[], char *const envp[])
{
    /* /proc/self/exe would name the emulator by the time that the emulator opened it. */
    char program[PATH_MAX];
    if (!realpath(path, program))
        return -1;

    const char *words[MAX_WORDS] = {EMULATOR, program};
    size_t count = 0;
    while (words[count])
        count++;
    for (char *const *arg = argv + 1; *arg; arg++) {
        if (count == MAX_WORDS - 1) {
            errno = E2BIG;
            return -1;
        }
        words[count++] = *arg;
    }
    return (int)syscall(SYS_execve, words[0], words, envp);
}
