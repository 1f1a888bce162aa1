// The hub's socket and thread. Ranks reach it in the same way whether they are threads or processes.

#include "wire.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include "hub.h"

namespace emulation {
namespace {

template <class Byte, class Transfer>
bool transfer_all(Byte* data, size_t bytes, Transfer transfer) {
  while (bytes > 0) {
    const ssize_t moved = transfer(data, bytes);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    data += moved;
    bytes -= moved;
  }
  return true;
}

bool read_all(int socket, void* data, size_t bytes) {
  return transfer_all(static_cast<char*>(data), bytes, [=](char* to, size_t count) { return read(socket, to, count); });
}

struct Address {
  socklen_t length;
  sockaddr_un name;
};
static_assert(sizeof(Address) <= sizeof(ncclUniqueId));

bool same_user(int socket) {
  ucred peer{};
  socklen_t bytes = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 && peer.uid == geteuid();
}

// Serves until the process ends and the last rank has left: ranks in other processes may outlive this one's.
class Server {
 public:
  explicit Server(int listener) : thread_([this, listener] { serve(listener); }) {}

  ~Server() {
    closing_ = true;
    thread_.join();
  }

 private:
  void serve(int listener) {
    Hub hub;
    std::vector<pollfd> sockets{{listener, POLLIN, 0}};
    while (!closing_ || sockets.size() > 1) {
      if (poll(sockets.data(), sockets.size(), 20) <= 0) continue;
      for (size_t at = sockets.size(); at-- > 1;) {
        if (!sockets[at].revents) continue;
        if (Message post; receive_message(sockets[at].fd, post)) {
          hub.post(sockets[at].fd, std::move(post));
        } else {
          hub.leave(sockets[at].fd);
          close(sockets[at].fd);
          sockets.erase(sockets.begin() + at);
        }
      }
      const int client = sockets[0].revents ? accept(listener, nullptr, nullptr) : -1;
      if (client >= 0 && same_user(client)) {
        sockets.push_back({client, POLLIN, 0});
      } else if (client >= 0) {
        close(client);
      }
    }
    close(listener);
  }

  std::atomic<bool> closing_{false};
  std::thread thread_;
};

}  // namespace

size_t bytes_of(ncclDataType_t type) {
  constexpr size_t kBytes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2};
  return kBytes[type];
}

bool send_message(int socket, const Message& message) {
  std::string bytes = encode(message.size());
  for (const std::string& part : message) bytes.append(encode(part.size())).append(part);
  return transfer_all(bytes.data(), bytes.size(),
                      [=](const char* from, size_t count) { return send(socket, from, count, MSG_NOSIGNAL); });
}

bool receive_message(int socket, Message& message) {
  size_t count = 0;
  if (!read_all(socket, &count, sizeof count)) return false;
  message.resize(count);
  for (std::string& part : message) {
    if (!read_all(socket, &count, sizeof count)) return false;
    part.resize(count);
    if (!read_all(socket, part.data(), count)) return false;
  }
  return true;
}

int start_hub(ncclUniqueId& id) {
  static std::mutex mutex;
  static std::list<Server> servers;
  // Binding to no name makes Linux choose a fresh one, outside the file system.
  Address address{sizeof(sockaddr_un), {AF_UNIX, {}}};
  sockaddr* name = reinterpret_cast<sockaddr*>(&address.name);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(listener, name, sizeof(sa_family_t)) || getsockname(listener, name, &address.length) ||
      listen(listener, SOMAXCONN)) {
    return close(listener), -1;
  }
  id = {};
  memcpy(&id, &address, sizeof address);
  const std::lock_guard<std::mutex> lock(mutex);
  servers.emplace_back(listener);
  return 0;
}

int connect_to_hub(const ncclUniqueId& id) {
  Address address;
  memcpy(&address, &id, sizeof address);
  const int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(client, reinterpret_cast<sockaddr*>(&address.name), address.length)) return close(client), -1;
  return client;
}

}  // namespace emulation
