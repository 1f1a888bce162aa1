// What ranks and the hub say to each other over a local socket. A rank posts one group of calls, and is answered
// when all of them are complete.
#pragma once

#include <nccl.h>

#include <string>
#include <vector>

namespace emulation {

struct Call {
  enum Kind { kInit, kSplit, kSend, kRecv, kBroadcast, kAllReduce, kAllGather, kReduceScatter } kind;
  // The communicator, which is 0 for the world, and the caller's rank in it.
  int comm, rank;
  // The peer or the root; the count of ranks for kInit; the colour for kSplit.
  int other;
  // The key for kSplit; the identity of the GPU for kInit.
  int64_t count;
  ncclDataType_t type;
  ncclRedOp_t op;
};

// The answer to kSplit.
struct Membership {
  int comm, rank, size;
};

// A post is each call followed by the data that it sends. An answer is an error, which is empty if there is none,
// followed by the data that each call receives.
using Message = std::vector<std::string>;

size_t bytes_of(ncclDataType_t type);

// Both return false if the other end has gone.
bool send_message(int socket, const Message& message);
bool receive_message(int socket, Message& message);

// Starts a hub in this process and names it, or connects to a named one. Both fail with -1.
int start_hub(ncclUniqueId& id);
int connect_to_hub(const ncclUniqueId& id);

template <class T>
std::string encode(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T decode(const std::string& bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace emulation
