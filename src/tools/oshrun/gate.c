/* libpmix has no hook for a new connection, so oshrun defines the accept() that its listening
 * thread calls. That keeps strangers out, keeps one PE's socket from leaking into the next PE, and
 * makes it safe for PEs to connect a second time. */
#include "tools/oshrun/gate.h"

#include "tools/common/tool.h"
#include "tools/oshrun/options.h"
#include "tools/oshrun/peer_user.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int pe_count;
static atomic_int ungreeted; /* connections admitted, less those that libpmix has reported */
static atomic_int connects[STRATA_MAX_LOCAL_PES], finalizes[STRATA_MAX_LOCAL_PES];

/* The sockets that libpmix was given. Only the listening thread uses these. */
static struct admitted {
    int descriptor;
    ino_t inode;
} * admitted;
static size_t admitted_count;

void strata_gate_start(int pes)
{
    pe_count = pes;
}

void strata_gate_note_connect(int pe)
{
    connects[pe]++;
    ungreeted--;
}

void strata_gate_note_finalize(int pe)
{
    finalizes[pe]++;
}

bool strata_gate_all_greeted(void)
{
    return ungreeted == 0;
}

/* Goes by name, because libpmix's other thread may be closing the descriptor. */
static ino_t inode_of(int descriptor)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    struct stat about;
    return stat(path, &about) == 0 && S_ISSOCK(about.st_mode) ? about.st_ino : 0;
}

static bool any_socket_is_open(void)
{
    for (; admitted_count > 0; admitted_count--) {
        const struct admitted *last = &admitted[admitted_count - 1];
        if (inode_of(last->descriptor) == last->inode) return true;
    }
    return false;
}

/* True from when the first PE finalizes until some PE connects again. */
static bool is_between_rounds(void)
{
    int round = connects[0];
    bool one_has_left = false;
    for (int pe = 0; pe < pe_count; pe++) {
        if (connects[pe] != round) return false;
        one_has_left |= round > 0 && finalizes[pe] == round;
    }
    return one_has_left;
}

/* When a connection closes, even after PMIx_Finalize, libpmix strikes that PE from every fence in
 * progress. So a quick PE must not start the next round's fence while a slow one's old connection
 * is open. Initialisation is collective, so it would have waited for that PE anyway. */
static void wait_for_last_round(void)
{
    while (is_between_rounds() && any_socket_is_open())
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

int accept(int listener, __SOCKADDR_ARG address, socklen_t *restrict length)
{
    int connection = accept4(listener, address, length, SOCK_CLOEXEC);
    if (connection < 0) return connection;

    /* libpmix would stop serving the job while it waited for a stranger's greeting. */
    if (strata_peer_is_another_user(connection)) {
        close(connection);
        errno = ECONNABORTED; /* the one error after which libpmix goes on listening */
        return -1;
    }
    /* libpmix answers a greeting in two small writes, and the second must not wait for an ACK. */
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    wait_for_last_round();
    ungreeted++;
    ino_t inode = inode_of(connection);
    if (inode) {
        admitted = strata_resize(admitted, (admitted_count + 1) * sizeof *admitted);
        admitted[admitted_count++] = (struct admitted){connection, inode};
    }
    return connection;
}
