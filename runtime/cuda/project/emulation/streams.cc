// Streams, events and graphs.
//
// Nothing runs until the host waits, so a host that reads too early reads stale data. Vector clocks track what is
// ordered before each task; two unordered tasks that touch one byte, one of them writing, are an error whichever
// would have run first.

#include <algorithm>

#include "device.h"

namespace emulation {

struct Event {
  Stream* stream = nullptr;
  Clock clock;
  // If it was recorded in a capture: the capture's number, which is never 0, and the node.
  uint64_t capture = 0;
  size_t node = 0;
};

struct Graph {
  struct Node {
    enum Kind { kWork, kRecord, kWait } kind;
    size_t lane;
    Work work;
    // The node that a wait is for.
    size_t record;
  };

  std::vector<Node> nodes;
  // The number of the capture that made it. Its address would not do, since a later graph may reuse that.
  uint64_t capture = 0;
  // The streams that take part in the capture, the origin first, and the order among them.
  std::vector<Stream*> members;
  std::deque<Stream> lanes;

  void enrol(Stream* stream) {
    members.push_back(stream);
    stream->graph = this;
    stream->lane = &lanes.emplace_back();
  }

  size_t lane_of(const Stream* stream) const {
    return std::find(members.begin(), members.end(), stream) - members.begin();
  }
};

namespace {

void merge(Clock& clock, const Clock& other) {
  for (const auto& [stream, count] : other) clock[stream] = std::max(clock[stream], count);
}

Stream& checked(cudaStream_t stream) {
  if (!stream) violation("the default stream is used, which would order all others");
  if (stream->device != &current_device()) violation("a stream of another device is used");
  return *stream;
}

Stream* new_stream(Device& device) {
  Stream* stream = &device.streams.emplace_back();
  stream->device = &device;
  return stream;
}

bool conflict(const Access& a, const Access& b) {
  const char *first = static_cast<const char*>(a.start), *second = static_cast<const char*>(b.start);
  return (a.writes || b.writes) && first < second + b.bytes && second < first + a.bytes;
}

void enqueue(Stream& stream, const Work& work) {
  merge(stream.clock, stream.device->seen);
  for (const Stream& other : stream.device->streams) {
    const uint64_t ordered = stream.clock[&other];
    for (auto use = other.uses.rbegin(); use != other.uses.rend() && use->task > ordered; ++use) {
      for (const Access& access : work.accesses) {
        if (conflict(access, use->access)) {
          violation(std::string("race: ") + work.name + " and " + use->name +
                    " on another stream use the same memory, and no event orders them");
        }
      }
    }
  }
  const uint64_t task = ++stream.clock[&stream];
  for (const Access& access : work.accesses) stream.uses.push_back({access, work.name, task});
  stream.tasks.push_back(work.issue());
}

void wait(Stream& stream, const Event& event) {
  merge(stream.clock, event.clock);
  ++stream.clock[&stream];
  const Stream* other = event.stream;
  const auto count = event.clock.find(other);
  const uint64_t wanted = count == event.clock.end() ? 0 : count->second;
  stream.tasks.push_back([=] { return other->finished >= wanted; });
}

// Runs the device's tasks until none can go on, and says whether `awaited` is then idle.
bool advance(Stream& awaited) {
  Device& device = *awaited.device;
  if (device.captures > 0) violation("the host waits for a stream during a capture");
  for (bool moved = true; moved && !awaited.tasks.empty();) {
    moved = false;
    for (Stream& stream : device.streams) {
      for (; !stream.tasks.empty() && stream.tasks.front()(); moved = true) {
        stream.tasks.pop_front();
        ++stream.finished;
      }
    }
  }
  if (!awaited.tasks.empty()) return false;
  merge(device.seen, awaited.clock);
  for (Stream& stream : device.streams) {
    while (!stream.uses.empty() && stream.uses.front().task <= device.seen[&stream]) stream.uses.pop_front();
  }
  return true;
}

}  // namespace

void submit(cudaStream_t handle, Work work) {
  Stream& stream = checked(handle);
  for (const Access& access : work.accesses) {
    if (!stream.device->find(access.start, access.bytes)) {
      violation(std::string(work.name) + " uses memory that is not this device's");
    }
  }
  if (!stream.graph) return enqueue(stream, work);
  ++stream.lane->clock[stream.lane];
  stream.graph->nodes.push_back({Graph::Node::kWork, stream.graph->lane_of(&stream), std::move(work), 0});
}

void submit(cudaStream_t stream, const char* name, std::vector<Access> accesses, std::function<void()> run) {
  submit(stream, Work{name, std::move(accesses), [run = std::move(run)] { return [run] { return run(), true; }; }});
}

cudaError_t launch(const cudaLaunchConfig_t& config, Closure closure, const Access* accesses, size_t count) {
  const dim3 grid = config.gridDim, block = config.blockDim;
  const uint64_t threads = uint64_t{block.x} * block.y * block.z;
  if (threads == 0 || threads > 1024 || block.z > 64 || grid.x == 0 || grid.x >> 31 || grid.y - 1 >= 65535 ||
      grid.z - 1 >= 65535) {
    return cudaErrorInvalidConfiguration;
  }
  const auto allowed = current_device().shared_limits.find(closure.kernel);
  const size_t shared_bytes = config.dynamicSmemBytes;
  if (shared_bytes > (allowed == current_device().shared_limits.end() ? 48 << 10 : allowed->second)) {
    return cudaErrorInvalidValue;
  }
  std::vector<Access> pointers;
  std::copy_if(accesses, accesses + count, std::back_inserter(pointers), [](Access each) { return each.bytes > 0; });
  const char* first = static_cast<const char*>(closure.arguments);
  submit(config.stream, "a kernel", std::move(pointers), [=, copy = std::vector<char>(first, first + closure.bytes)] {
    run_grid(grid, block, shared_bytes, {closure.call, copy.data(), copy.size(), closure.kernel});
  });
  return cudaSuccess;
}

// The limit is the least of any GPU from Ampere on.
cudaError_t allow_shared_memory(const void* kernel, int bytes) {
  if (bytes > 99 << 10) return cudaErrorInvalidValue;
  current_device().shared_limits[kernel] = bytes;
  return cudaSuccess;
}

}  // namespace emulation

using namespace emulation;

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -1;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int priority) {
  *stream = new_stream(current_device());
  (*stream)->priority = priority;
  return cudaSuccess;
}

// Clocks name streams by address, so a stream lasts as long as its device.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  checked(stream).tasks.clear();
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return advance(checked(stream)) ? cudaSuccess : cudaErrorNotReady; }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  while (!advance(checked(stream))) continue;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new Event;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  Stream& stream = checked(handle);
  if (Graph* graph = stream.graph) {
    *event = {stream.lane, stream.lane->clock, graph->capture, graph->nodes.size()};
    graph->nodes.push_back({Graph::Node::kRecord, graph->lane_of(&stream), {}, 0});
  } else {
    *event = {&stream, stream.clock};
  }
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned) {
  Stream& stream = checked(handle);
  if (!event->stream) violation("a stream waits for an event that was never recorded, which orders nothing");
  Graph* graph = nullptr;
  for (Stream& other : stream.device->streams) {
    if (other.graph && other.graph->capture == event->capture) graph = other.graph;
  }
  if (event->capture != 0 && !graph) {
    violation("a wait crosses the boundary of a capture: its event's capture has ended");
  }
  if (stream.graph && stream.graph != graph) {
    violation("a wait crosses the boundary of a capture: its event was recorded outside this capture");
  }
  if (!graph) return wait(stream, *event), cudaSuccess;
  if (!stream.graph) graph->enrol(&stream);
  merge(stream.lane->clock, event->clock);
  graph->nodes.push_back({Graph::Node::kWait, graph->lane_of(&stream), {}, event->node});
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode) {
  Stream& stream = checked(handle);
  if (stream.graph) violation("a capture begins inside another");
  (new Graph{{}, ++stream.device->captures_begun, {}, {}})->enrol(&stream);
  ++stream.device->captures;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* result) {
  Stream& origin = checked(handle);
  Graph* graph = origin.graph;
  if (!graph || graph->members[0] != &origin) violation("a capture ends on a stream that did not begin one");
  for (Stream& lane : graph->lanes) {
    if (origin.lane->clock[&lane] < lane.clock[&lane]) violation("a capture ends before another stream has rejoined");
  }
  for (Stream* member : graph->members) member->graph = nullptr;
  --origin.device->captures;
  *result = graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  for (const Stream* member : graph->members) {
    if (member->priority != graph->members[0]->priority && !(flags & cudaGraphInstantiateFlagUseNodePriority)) {
      violation("a graph loses the priority of a stream that it was captured from");
    }
  }
  *exec = new Graph{graph->nodes, graph->capture, {}, {}};
  ++current_device().graphs_made;
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t handle) {
  if (checked(handle).graph) violation("a graph is uploaded during a capture");
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t handle) {
  Stream& origin = checked(handle);
  if (origin.graph) violation("a graph is launched during a capture");
  std::vector<Stream*>& sides = origin.device->side_streams;
  std::map<size_t, Event> records;
  for (size_t at = 0; at < exec->nodes.size(); ++at) {
    const Graph::Node& node = exec->nodes[at];
    while (sides.size() < node.lane) sides.push_back(new_stream(*origin.device));
    Stream& stream = node.lane == 0 ? origin : *sides[node.lane - 1];
    switch (node.kind) {
      case Graph::Node::kWork: enqueue(stream, node.work); break;
      case Graph::Node::kRecord: records[at] = {&stream, stream.clock}; break;
      case Graph::Node::kWait: wait(stream, records.at(node.record)); break;
    }
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) { return cudaGraphDestroy(exec); }
