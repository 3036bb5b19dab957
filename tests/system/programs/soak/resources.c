/* Counts what the process holds. */
#define _GNU_SOURCE
#include "soak.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The sum of a field's values in a file of /proc; with no field, the number of lines. */
static long read_proc(const char *path, const char *field)
{
    long total = 0;
    char line[4400];
    FILE *file = fopen(path, "r");
    if (!file) abort();
    while (fgets(line, sizeof line, file))
        if (!field)
            total++;
        else if (strncmp(line, field, strlen(field)) == 0)
            total += strtol(line + strlen(field), NULL, 10);
    fclose(file);
    return total;
}

void print_resources(int epoch)
{
    long descriptors = 0, shared_kib = 0;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) abort();
    for (struct dirent *entry; (entry = readdir(folder));) {
        struct stat file;
        descriptors += entry->d_name[0] != '.';
        /* A memfd is a plain file with no name. */
        if (fstatat(dirfd(folder), entry->d_name, &file, 0) == 0 && S_ISREG(file.st_mode) &&
            file.st_nlink == 0)
            shared_kib += file.st_blocks / 2;
    }
    closedir(folder);
    struct mallinfo2 heap = mallinfo2();
    printf("pe=%d epoch=%d descriptors=%ld mappings=%ld threads=%ld malloc_kib=%zu private_kib=%ld "
           "shared_kib=%ld addresses_kib=%ld\n",
           shmem_my_pe(), epoch, descriptors, read_proc("/proc/self/maps", NULL),
           read_proc("/proc/self/status", "Threads:"), (heap.uordblks + heap.hblkhd) >> 10,
           read_proc("/proc/self/status", "RssAnon:"), shared_kib,
           read_proc("/proc/self/status", "VmSize:"));
}
