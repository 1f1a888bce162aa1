// Pairs the ranks' NCCL calls, under the weakest promises that NCCL makes.
//
// Nothing is buffered: a send is complete only when its receive is posted. A rank has one group in flight, so when
// every rank has posted or left and nothing pairs, that is a deadlock for certain, and no clock is needed to see it.
#pragma once

#include <map>

#include "wire.h"

namespace emulation {

class Hub {
 public:
  void post(int socket, Message message);
  void leave(int socket);

 private:
  struct Posted {
    Call call;
    std::string sent, received;
    bool complete = false;
  };

  struct Rank {
    // -1 before it joins and after it leaves.
    int socket = -1;
    bool joined = false;
    std::vector<Posted> group;
  };

  void join(int socket, const Call& call);
  void pair_transfer(Posted& posted);
  void pair_collective(int comm);
  void split(const std::vector<Posted*>& calls);
  // Answers the ranks whose groups are complete, and looks for a deadlock.
  void settle();
  std::string describe(const Call& call) const;

  std::vector<Rank> ranks_;
  std::map<int, int> rank_of_socket_;
  std::map<int64_t, int> rank_of_gpu_;
  // The world ranks of each communicator's members.
  std::vector<std::vector<int>> comms_;
  // The first fault, which every later post is answered with.
  std::string error_;
};

}  // namespace emulation
