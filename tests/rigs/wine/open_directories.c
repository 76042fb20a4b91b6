/* Gives Wine a rule of Windows that it lacks: a directory is not renamed while a file below it is open.
   It is loaded into the Wine server, which has a descriptor for every open file and does every rename. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_open_file(const char *directory) {
    size_t length = strlen(directory);
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors) abort();
    bool found = false;
    struct dirent *entry;
    while (!found && (entry = readdir(descriptors))) {
        char file[PATH_MAX] = {0};
        if (readlinkat(dirfd(descriptors), entry->d_name, file, sizeof file - 1) < 0) continue;
        found = strncmp(file, directory, length) == 0 && file[length] == '/';
    }
    closedir(descriptors);
    return found;
}

int rename(const char *from, const char *to) {
    char real[PATH_MAX];
    if (realpath(from, real) && has_open_file(real)) {
        errno = EACCES;
        return -1;
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
