/* Reads a task's stat file, whose fields proc(5) numbers. */
#include "hangs/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATE = 3, PARENT = 4, USER_TICKS = 14, SYSTEM_TICKS = 15, THREADS = 20 };

struct strata_task_status strata_task_read(int pid, int thread)
{
    struct strata_task_status task = {0};
    char path[64], text[512];
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", pid, thread);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return task;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';

    /* The name before the state is in brackets, and may hold anything. */
    const char *at = strrchr(text, ')');
    for (int field = STATE; at && field <= THREADS && (at = strchr(at + 1, ' ')); field++) {
        if (field == STATE) task.state = at[1];
        if (field == PARENT) task.parent = (int)strtol(at, NULL, 10);
        if (field == USER_TICKS || field == SYSTEM_TICKS) task.ticks += strtoul(at, NULL, 10);
        if (field == THREADS) task.process_threads = (int)strtol(at, NULL, 10);
    }
    return task;
}
