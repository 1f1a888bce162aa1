#include "hub.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <type_traits>

namespace emulation {
namespace {

constexpr int kMostListed = 8;

bool is_transfer(const Call& call) { return call.kind == Call::kSend || call.kind == Call::kRecv; }

// As in NCCL, the minimum and maximum of floats drop NaN.
template <class T>
T combine(ncclRedOp_t op, T a, T b) {
  if constexpr (std::is_same_v<T, __half>) {
    return __float2half_rn(combine(op, __half2float(a), __half2float(b)));
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return __float2bfloat16_rn(combine(op, __bfloat162float(a), __bfloat162float(b)));
  } else {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    if (op == ncclSum) return T(Wrapping(a) + Wrapping(b));
    if (op == ncclProd) return T(Wrapping(a) * Wrapping(b));
    return a != a || (op == ncclMax ? a < b : b < a) ? b : a;
  }
}

template <class T>
void fold(ncclRedOp_t op, std::string& total, const std::string& terms) {
  for (size_t at = 0; at < total.size(); at += sizeof(T)) {
    T a, b;
    memcpy(&a, &total[at], sizeof a);
    memcpy(&b, &terms[at], sizeof b);
    a = combine(op, a, b);
    memcpy(&total[at], &a, sizeof a);
  }
}

// By ncclDataType_t.
constexpr void (*kFolds[])(ncclRedOp_t, std::string&, const std::string&) = {
    fold<int8_t>,   fold<uint8_t>, fold<int32_t>, fold<uint32_t>, fold<int64_t>,
    fold<uint64_t>, fold<__half>,  fold<float>,   fold<double>,   fold<__nv_bfloat16>,
};

}  // namespace

std::string Hub::describe(const Call& call) const {
  constexpr const char* kKinds[] = {"ncclCommInitRank", "ncclCommSplit", "ncclSend",      "ncclRecv",
                                    "ncclBroadcast",    "ncclAllReduce", "ncclAllGather", "ncclReduceScatter"};
  constexpr const char* kTypes[] = {"i8", "u8", "i32", "u32", "i64", "u64", "f16", "f32", "f64", "bf16"};
  constexpr const char* kOps[] = {" (sum)", " (product)", " (max)", " (min)"};
  const auto rank = [&](int member) { return "rank " + std::to_string(comms_[call.comm][member]); };
  std::string text = rank(call.rank) + "'s " + kKinds[call.kind];
  if (call.kind > Call::kSplit) text += " of " + std::to_string(call.count) + " " + kTypes[call.type];
  if (call.kind == Call::kSend) text += " to " + rank(call.other);
  if (call.kind == Call::kRecv || call.kind == Call::kBroadcast) text += " from " + rank(call.other);
  if (call.kind == Call::kAllReduce || call.kind == Call::kReduceScatter) text += kOps[call.op];
  return call.comm == 0 ? text : text + " on communicator " + std::to_string(call.comm);
}

void Hub::join(int socket, const Call& call) {
  if (ranks_.empty()) {
    ranks_.resize(call.other);
    comms_.emplace_back(call.other);
    std::iota(comms_[0].begin(), comms_[0].end(), 0);
  }
  if (size_t(call.other) != ranks_.size()) {
    error_ = "the ranks disagree on how many they are";
  } else if (ranks_[call.rank].joined) {
    error_ = "two callers are rank " + std::to_string(call.rank);
  } else if (const auto [owner, is_new] = rank_of_gpu_.emplace(call.count, call.rank); !is_new) {
    error_ = "duplicate GPU: ranks " + std::to_string(owner->second) + " and " + std::to_string(call.rank) + " have the same one";
  } else {
    ranks_[call.rank] = {socket, true, {}};
    rank_of_socket_[socket] = call.rank;
  }
}

void Hub::post(int socket, Message message) {
  if (const Call first = decode<Call>(message.at(0)); first.kind == Call::kInit) join(socket, first);
  if (!error_.empty()) {
    send_message(socket, {error_});
    return settle();
  }
  std::vector<Posted>& group = ranks_[rank_of_socket_.at(socket)].group;
  for (size_t at = 0; at < message.size(); at += 2) {
    group.push_back({decode<Call>(message[at]), std::move(message.at(at + 1)), {}});
  }
  for (Posted& posted : group) {
    if (posted.complete || !error_.empty()) continue;
    is_transfer(posted.call) ? pair_transfer(posted) : pair_collective(posted.call.comm);
  }
  settle();
}

void Hub::leave(int socket) {
  const auto found = rank_of_socket_.find(socket);
  if (found == rank_of_socket_.end()) return;
  ranks_[found->second] = {-1, true, {}};
  rank_of_socket_.erase(found);
  settle();
}

void Hub::pair_transfer(Posted& posted) {
  const Call& call = posted.call;
  for (Posted& other : ranks_[comms_[call.comm][call.other]].group) {
    const bool opposite = is_transfer(other.call) && other.call.kind != call.kind;
    if (other.complete || !opposite || other.call.comm != call.comm || other.call.other != call.rank) continue;
    Posted &send = call.kind == Call::kSend ? posted : other, &receive = call.kind == Call::kSend ? other : posted;
    if (other.call.count != call.count || other.call.type != call.type) {
      error_ = "mismatch: " + describe(send.call) + " meets " + describe(receive.call);
      return;
    }
    receive.received = std::move(send.sent);
    send.complete = receive.complete = true;
    return;
  }
}

void Hub::pair_collective(int comm) {
  std::vector<Posted*> calls;
  for (const int member : comms_[comm]) {
    std::vector<Posted>& group = ranks_[member].group;
    const auto next = std::find_if(group.begin(), group.end(), [&](const Posted& posted) {
      return !posted.complete && posted.call.comm == comm && !is_transfer(posted.call);
    });
    if (next == group.end()) return;
    calls.push_back(&*next);
  }
  const Call first = calls[0]->call;
  const auto terms = [](const Call& call) { return std::tuple(call.other, call.count, call.type, call.op); };
  for (const Posted* posted : calls) {
    if (posted->call.kind != first.kind || (first.kind > Call::kSplit && terms(posted->call) != terms(first))) {
      error_ = "mismatch: " + describe(first) + " meets " + describe(posted->call);
      return;
    }
  }

  std::string result = calls[first.kind == Call::kBroadcast ? first.other : 0]->sent;
  for (size_t at = 1; at < calls.size(); ++at) {
    if (first.kind == Call::kAllGather) result += calls[at]->sent;
    if (first.kind == Call::kAllReduce || first.kind == Call::kReduceScatter) {
      kFolds[first.type](first.op, result, calls[at]->sent);
    }
  }
  const size_t share = result.size() / calls.size();
  for (size_t at = 0; at < calls.size(); ++at) {
    calls[at]->received = first.kind == Call::kReduceScatter ? result.substr(at * share, share) : result;
    calls[at]->complete = true;
  }
  if (first.kind == Call::kSplit) split(calls);
}

void Hub::split(const std::vector<Posted*>& calls) {
  std::map<int, std::vector<Posted*>> colours;
  for (Posted* posted : calls) colours[posted->call.other].push_back(posted);
  for (auto& [colour, members] : colours) {
    std::stable_sort(members.begin(), members.end(), [](auto* a, auto* b) { return a->call.count < b->call.count; });
    std::vector<int> world_ranks;
    for (Posted* member : members) {
      member->received = encode(Membership{int(comms_.size()), int(world_ranks.size()), int(members.size())});
      world_ranks.push_back(comms_[member->call.comm][member->call.rank]);
    }
    comms_.push_back(std::move(world_ranks));
  }
}

void Hub::settle() {
  const auto complete = [](const Posted& posted) { return posted.complete; };
  for (Rank& rank : ranks_) {
    if (rank.group.empty() || !std::all_of(rank.group.begin(), rank.group.end(), complete)) continue;
    Message answer(1);
    for (Posted& posted : rank.group) answer.push_back(std::move(posted.received));
    send_message(rank.socket, answer);
    rank.group.clear();
  }

  const auto free_to_call = [](const Rank& rank) { return !rank.joined || (rank.socket >= 0 && rank.group.empty()); };
  if (error_.empty() && std::none_of(ranks_.begin(), ranks_.end(), free_to_call)) {
    int waiting = 0;
    for (const Rank& rank : ranks_) {
      const auto stuck = std::find_if_not(rank.group.begin(), rank.group.end(), complete);
      if (stuck == rank.group.end() || ++waiting > kMostListed) continue;
      error_ += (waiting == 1 ? "deadlock: nothing meets " : ", or ") + describe(stuck->call);
    }
    if (waiting > kMostListed) error_ += ", or the calls of " + std::to_string(waiting - kMostListed) + " more ranks";
  }
  for (Rank& rank : ranks_) {
    if (error_.empty() || rank.group.empty()) continue;
    send_message(rank.socket, {error_});
    rank.group.clear();
  }
}

}  // namespace emulation
