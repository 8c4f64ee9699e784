#include "server/peer_account.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace varve::server {
namespace {

struct Question {
  nlmsghdr header;
  inet_diag_req_v2 socket;
};

struct Answer {
  nlmsghdr header;
  inet_diag_msg socket;
};

std::optional<inet_diag_msg> AskKernel(const Question& question) {
  const int netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (netlink < 0) {
    return std::nullopt;
  }
  // The kernel answers before send returns. The attributes that follow the fixed part are cut off.
  Answer answer{};
  const bool answered = send(netlink, &question, sizeof question, 0) == sizeof question &&
                        recv(netlink, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                        answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  close(netlink);
  return answered ? std::optional(answer.socket) : std::nullopt;
}

}  // namespace

bool IsLoopback(const std::string& address) {
  in_addr v4{};
  in6_addr v6{};
  return (inet_pton(AF_INET, address.c_str(), &v4) == 1 && ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, address.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

std::optional<uid_t> PeerAccount(const Endpoint& remote, const Endpoint& local) {
  Question question{};
  question.header.nlmsg_len = sizeof question;
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  const int family = remote.address.contains(':') ? AF_INET6 : AF_INET;
  question.socket.sdiag_family = family;
  question.socket.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = question.socket.id;
  id.idiag_sport = htons(remote.port);
  id.idiag_dport = htons(local.port);
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  if (inet_pton(family, remote.address.c_str(), id.idiag_src) != 1 ||
      inet_pton(family, local.address.c_str(), id.idiag_dst) != 1) {
    return std::nullopt;
  }
  // A socket that its process has closed is reported as root's, so only an open one counts.
  const std::optional<inet_diag_msg> peer = AskKernel(question);
  if (!peer || peer->idiag_state != TCP_ESTABLISHED || peer->idiag_inode == 0) {
    return std::nullopt;
  }
  return peer->idiag_uid;
}

}  // namespace varve::server
