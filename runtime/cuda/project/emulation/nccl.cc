// A rank's side of NCCL. Groups go to the hub one at a time, in the order of issue, when their stream reaches them.

#include <poll.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include "device.h"
#include "wire.h"

using namespace emulation;

namespace {

constexpr int kPollMilliseconds = 10;

struct Pending {
  Call call;
  const void* from;
  size_t sent_bytes;
  void* to;
  size_t received_bytes;
};

// A rank's connection to the hub, which its communicators share.
struct Link {
  int socket = -1;
  uint64_t issued = 0, completed = 0;
  bool posted = false;
  std::string error;
  // For each communicator that has not been aborted, how many of its calls have been issued and have not completed.
  std::map<int, int> in_flight;
  // The communicator, kind and peer of each call that has been made outside a capture. NCCL connects at the first.
  std::set<std::tuple<int, int, int>> connected;
  // The run that it belongs to, unless the caller made the communicator.
  std::string run;
  const Device* device = &current_device();
  const uint64_t earlier_graphs = device->graphs_made;

  uint64_t graphs_made() const { return device->graphs_made - earlier_graphs; }

  ~Link() { close(socket); }

  Task issue(std::shared_ptr<Link> self, std::vector<Pending> group) {
    for (const Pending& pending : group) ++in_flight[pending.call.comm];
    return [self = std::move(self), group = std::move(group), turn = issued++] { return self->advance(turn, group); };
  }

  // After an error nothing completes, as on a GPU: it is for the host to notice, and to abort.
  bool advance(uint64_t turn, const std::vector<Pending>& group) {
    if (turn != completed || !error.empty()) return false;
    if (!posted) {
      Message post;
      for (const Pending& pending : group) {
        post.push_back(encode(pending.call));
        post.emplace_back(pending.from ? static_cast<const char*>(pending.from) : "", pending.sent_bytes);
      }
      posted = true;
      send_message(socket, post);
    }
    pollfd readable{socket, POLLIN, 0};
    if (poll(&readable, 1, kPollMilliseconds) <= 0) return false;
    Message answer;
    error = receive_message(socket, answer) ? answer.at(0) : "the process that made the unique id has ended";
    if (!error.empty()) return false;
    for (size_t at = 0; at < group.size(); ++at) {
      --in_flight[group[at].call.comm];
      if (group[at].to) answer.at(at + 1).copy(static_cast<char*>(group[at].to), group[at].received_bytes);
    }
    posted = false;
    ++completed;
    return true;
  }
};

}  // namespace

struct ncclComm {
  std::shared_ptr<Link> link;
  Membership membership;
  // Set from a call's return until polling has seen the call end.
  Task in_progress;
  bool is_blocking = false;
  int device = current_device().number;
};

namespace {

struct Group {
  int depth = 0;
  std::vector<Pending> calls;
  std::vector<ncclComm_t> comms;
  cudaStream_t stream = nullptr;
  std::vector<ncclComm_t> aborted;
};

// The links of this process.
std::mutex links_mutex;
std::vector<std::weak_ptr<Link>> links;

thread_local Group group;
thread_local std::string last_error;

ncclComm& ready(ncclComm_t comm) {
  if (!comm) violation("NCCL is called with a null communicator");
  if (comm->in_progress) violation("a non-blocking communicator is used before its last call has ended");
  return *comm;
}

// A blocking communicator's call ends before it returns.
ncclResult_t finish_call(ncclComm_t comm) {
  ncclResult_t state = ncclInProgress;
  while (comm->is_blocking && state == ncclInProgress) ncclCommGetAsyncError(comm, &state);
  return state;
}

// `sent` and `received` are in units of `count`.
ncclResult_t add(Call::Kind kind, const void* from, int sent, void* to, int received, size_t count,
                 ncclDataType_t type, ncclRedOp_t op, int other, ncclComm_t comm, cudaStream_t stream) {
  const Membership self = ready(comm).membership;
  if (other < 0 || other >= self.size) violation("rank " + std::to_string(other) + " is not in the communicator");
  if (!group.calls.empty() && (stream != group.stream || comm->link != group.comms[0]->link)) {
    violation("only groups on one stream and of one rank are emulated");
  }
  const size_t bytes = count * bytes_of(type);
  ncclGroupStart();
  group.calls.push_back(
      {{kind, self.comm, self.rank, other, int64_t(count), type, op}, from, sent * bytes, to, received * bytes});
  group.comms.push_back(comm);
  group.stream = stream;
  return ncclGroupEnd();
}

// Nothing orders the calls of a group, so none may touch what another receives.
void check_independence(const std::vector<Pending>& calls) {
  const auto overlaps = [](const Pending& call, const void* start, size_t bytes) {
    return call.to && start && start < static_cast<char*>(call.to) + call.received_bytes &&
           call.to < static_cast<const char*>(start) + bytes;
  };
  for (const Pending& call : calls) {
    for (const Pending& other : calls) {
      if (&call == &other) continue;
      if (overlaps(call, other.from, other.sent_bytes) || overlaps(call, other.to, other.received_bytes)) {
        violation("a call uses memory that another in its group receives into");
      }
    }
  }
}

void check_connections(Link& link, const std::vector<Pending>& calls, bool is_captured) {
  for (const Pending& pending : calls) {
    if (link.connected.emplace(pending.call.comm, pending.call.kind, pending.call.other).second && is_captured) {
      violation("NCCL would first connect inside a capture: the call needs a warm-up");
    }
  }
}

// Making a graph may wait for every GPU of the process, and so for a collective that is waiting for the maker.
void check_graphs_are_made(const Link& link) {
  const std::lock_guard<std::mutex> lock(links_mutex);
  for (const std::weak_ptr<Link>& each : links) {
    const std::shared_ptr<Link> other = each.lock();
    if (other && !link.run.empty() && other->run == link.run && other->graphs_made() < link.graphs_made()) {
      violation("a graph is launched with no barrier, while another rank of the process has yet to make its own");
    }
  }
}

// An abort waits for the device, which the calls of a communicator that is not being aborted would keep busy for ever.
void abort_together(const std::vector<ncclComm_t>& comms) {
  for (const ncclComm_t comm : comms) comm->link->in_flight.erase(comm->membership.comm);
  for (const ncclComm_t comm : comms) {
    for (const auto& [other, calls] : comm->link->in_flight) {
      if (calls > 0) violation("an abort would hang behind another communicator's calls: abort all in one group");
    }
    delete comm;
  }
}

// What tells a GPU from the others of the host. Each list of visible devices stands for GPUs of its own.
int64_t gpu_identity() {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return std::hash<std::string>()(std::to_string(current_device().number) + " of " + (visible ? visible : ""));
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclSystemError ? "unhandled system error" : result == ncclSuccess ? "no error" : "invalid usage";
}

const char* ncclGetLastError(ncclComm_t) { return last_error.c_str(); }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) { return start_hub(*id) == 0 ? ncclSuccess : ncclSystemError; }

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank, ncclConfig_t* config) {
  if (!config || config->blocking) violation("a blocking communicator is made, whose calls could never time out");
  if (rank < 0 || rank >= ranks) violation("rank " + std::to_string(rank) + " is not in the communicator");
  const auto link = std::make_shared<Link>();
  link->socket = connect_to_hub(id);
  if (link->socket < 0) {
    last_error = "emulated ranks must share one host with the process that made the unique id";
    return ncclSystemError;
  }
  {
    const std::lock_guard<std::mutex> lock(links_mutex);
    link->run.assign(id.internal, sizeof id.internal);
    links.push_back(link);
  }
  const Call call{Call::kInit, 0, rank, ranks, gpu_identity(), ncclInt8, ncclSum};
  *comm = new ncclComm{link, {0, rank, ranks}, link->issue(link, {{call, nullptr, 0, nullptr, 0}})};
  return ncclInProgress;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank) {
  ncclConfig_t config{0};
  const ncclResult_t state = ncclCommInitRankConfig(comm, ranks, id, rank, &config);
  if (state != ncclInProgress) return state;
  (*comm)->is_blocking = true;
  {
    const std::lock_guard<std::mutex> lock(links_mutex);
    (*comm)->link->run.clear();
  }
  return finish_call(*comm);
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* ranks) { return *ranks = ready(comm).membership.size, ncclSuccess; }
ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) { return *rank = ready(comm).membership.rank, ncclSuccess; }
ncclResult_t ncclCommCuDevice(ncclComm_t comm, int* device) { return *device = ready(comm).device, ncclSuccess; }

// As in NCCL, the new communicator appears only once its parent has finished the call.
ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t* part, ncclConfig_t*) {
  const std::shared_ptr<Link> link = ready(comm).link;
  const auto membership = std::make_shared<Membership>();
  const Call call{Call::kSplit, comm->membership.comm, comm->membership.rank, color, key, ncclInt8, ncclSum};
  *part = nullptr;
  comm->in_progress = [=, split = link->issue(link, {{call, nullptr, 0, membership.get(), sizeof(Membership)}})] {
    if (!split()) return false;
    if (color != NCCL_SPLIT_NOCOLOR) *part = new ncclComm{link, *membership, {}};
    return true;
  };
  return finish_call(comm);
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  if (comm->in_progress && comm->in_progress()) comm->in_progress = nullptr;
  *state = !comm->link->error.empty() ? ncclInvalidUsage : comm->in_progress ? ncclInProgress : ncclSuccess;
  if (*state == ncclInvalidUsage) last_error = comm->link->error;
  return ncclSuccess;
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  ready(comm).in_progress = [] { return true; };
  return finish_call(comm);
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  if (ready(comm).link->completed != comm->link->issued) violation("a communicator is destroyed with calls in flight");
  return ncclCommAbort(comm);
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  ncclGroupStart();
  group.aborted.push_back(comm);
  return ncclGroupEnd();
}

ncclResult_t ncclGroupStart() {
  ++group.depth;
  return ncclSuccess;
}

// The work reaches its stream only once polling has seen the call end, so an event recorded too early misses it.
ncclResult_t ncclGroupEnd() {
  if (group.depth == 0) violation("ncclGroupEnd has no ncclGroupStart");
  if (--group.depth > 0) return ncclSuccess;
  const Group ended = std::exchange(group, {});
  abort_together(ended.aborted);
  if (ended.calls.empty()) return ncclSuccess;
  const bool is_captured = ended.stream && ended.stream->graph;
  check_connections(*ended.comms[0]->link, ended.calls, is_captured);
  check_independence(ended.calls);
  Work work{"an NCCL call", {}, [link = std::weak_ptr<Link>(ended.comms[0]->link), calls = ended.calls, is_captured] {
              if (link.expired()) violation("a graph is launched after its communicator has gone");
              if (is_captured) check_graphs_are_made(*link.lock());
              return link.lock()->issue(link.lock(), calls);
            }};
  for (const Pending& call : ended.calls) {
    if (call.sent_bytes > 0) work.accesses.push_back({call.from, call.sent_bytes, false});
    if (call.received_bytes > 0) work.accesses.push_back({call.to, call.received_bytes, true});
  }
  const auto submitted = std::make_shared<bool>(false);
  const Task submit_once = [=, stream = ended.stream] {
    if (!std::exchange(*submitted, true)) submit(stream, work);
    return true;
  };
  for (const ncclComm_t comm : ended.comms) comm->in_progress = submit_once;
  return finish_call(ended.comms[0]);
}

ncclResult_t ncclSend(const void* from, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return add(Call::kSend, from, 1, nullptr, 0, count, type, ncclSum, peer, comm, stream);
}

ncclResult_t ncclRecv(void* to, size_t count, ncclDataType_t type, int peer, ncclComm_t comm, cudaStream_t stream) {
  return add(Call::kRecv, nullptr, 0, to, 1, count, type, ncclSum, peer, comm, stream);
}

ncclResult_t ncclBroadcast(const void* from, void* to, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                           cudaStream_t stream) {
  return add(Call::kBroadcast, from, ready(comm).membership.rank == root, to, 1, count, type, ncclSum, root, comm,
             stream);
}

// An all-reduce whose result only the root keeps.
ncclResult_t ncclReduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t op, int root,
                        ncclComm_t comm, cudaStream_t stream) {
  const bool is_root = ready(comm).membership.rank == root;
  return add(Call::kAllReduce, from, 1, is_root ? to : nullptr, is_root, count, type, op, root, comm, stream);
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream) {
  return add(Call::kAllReduce, from, 1, to, 1, count, type, op, 0, comm, stream);
}

ncclResult_t ncclAllGather(const void* from, void* to, size_t count, ncclDataType_t type, ncclComm_t comm,
                           cudaStream_t stream) {
  return add(Call::kAllGather, from, 1, to, ready(comm).membership.size, count, type, ncclSum, 0, comm, stream);
}

ncclResult_t ncclReduceScatter(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t op,
                               ncclComm_t comm, cudaStream_t stream) {
  return add(Call::kReduceScatter, from, ready(comm).membership.size, to, 1, count, type, op, 0, comm, stream);
}
