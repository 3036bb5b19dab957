/* Asks the kernel, through sock_diag(7), who owns a connection's other socket. TCP has no
 * SO_PEERCRED. */
#include "tools/oshrun/peer_user.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static void split_address(const union address *address, __be16 *port, __be32 host[4])
{
    if (address->any.sa_family == AF_INET) {
        *port = address->v4.sin_port;
        host[0] = address->v4.sin_addr.s_addr;
    } else {
        *port = address->v6.sin6_port;
        memcpy(host, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
    }
}

bool strata_peer_is_another_user(int connection)
{
    union address ours = {0}, theirs = {0};
    if (getsockname(connection, &ours.any, &(socklen_t){sizeof ours}) != 0 ||
        getpeername(connection, &theirs.any, &(socklen_t){sizeof theirs}) != 0)
        return false;

    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        .header = {.nlmsg_len = sizeof request,
                   .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                   .nlmsg_flags = NLM_F_REQUEST},
        .body = {.sdiag_family = (__u8)ours.any.sa_family,
                 .sdiag_protocol = IPPROTO_TCP,
                 .idiag_states = ~0U,
                 .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    split_address(&theirs, &request.body.id.idiag_sport, request.body.id.idiag_src);
    split_address(&ours, &request.body.id.idiag_dport, request.body.id.idiag_dst);

    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } reply;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0) return false;
    bool answered = send(kernel, &request, sizeof request, 0) == sizeof request &&
                    recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply &&
                    reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    return answered && reply.body.idiag_uid != geteuid();
}
