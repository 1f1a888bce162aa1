// The C interface of model.h, and model_create_on.

#include <algorithm>
#include <memory>
#include <string>

#include "../collectives.h"
#include "guard.h"

using namespace waferc;

namespace {

const Port* find(List<Port> ports, int index) { return index >= 0 && index < ports.count ? &ports.items[index] : nullptr; }

const Port& port_at(List<Port> ports, int index) {
  if (!find(ports, index)) fail("there is no port %d among %d", index, ports.count);
  return ports.items[index];
}

// Calls `visit(offset in the whole, offset in the box, bytes)` for each unbroken run of a rank's box.
template <class Visit>
void for_each_run(const Port& port, int rank, Visit visit) {
  const int64_t* origin = port.origins + rank * port.dimensions;
  int last = port.dimensions - 1;
  size_t unit = port.element_bytes;
  for (; last >= 0 && port.shard_shape[last] == port.shape[last]; --last) unit *= port.shape[last];
  const size_t run = last < 0 ? unit : unit * port.shard_shape[last], bytes = shard_bytes(port);
  for (size_t at = 0; at < bytes; at += run) {
    size_t whole = 0, stride = unit, rest = at / unit;
    for (int dim = last; dim >= 0; --dim) {
      whole += (origin[dim] + rest % port.shard_shape[dim]) * stride;
      rest /= port.shard_shape[dim];
      stride *= port.shape[dim];
    }
    visit(whole, at, run);
  }
}

bool first_to_hold(const Port& port, int rank) {
  const int64_t* origin = port.origins + rank * port.dimensions;
  for (const int64_t* other = port.origins; other != origin; other += port.dimensions) {
    if (std::equal(origin, origin + port.dimensions, other)) return false;
  }
  return rank == 0 || port.dimensions > 0;
}

void download(Rank& self, const Port& port, char* whole) {
  const size_t bytes = shard_bytes(port);
  std::vector<char> box(self.rank() == 0 ? bytes : 0);
  self.synchronize();
  for (int owner = 0; bytes > 0 && owner < program().ranks; ++owner) {
    if ((self.rank() != 0 && self.rank() != owner) || !first_to_hold(port, owner)) continue;
    const void* source = self.at<char>(port.address);
    if (owner != 0) {
      self.communicate(self.collection(), [&](cudaStream_t stream) {
        if (self.rank() == 0) CHECK(ncclRecv(self.staging(), bytes, ncclUint8, owner, self.world(), stream));
        if (self.rank() != 0) CHECK(ncclSend(source, bytes, ncclUint8, 0, self.world(), stream));
      });
      self.await(self.collection());
      // A copy to pageable memory blocks, and so could not time out.
      self.synchronize();
      source = self.staging();
    }
    if (self.rank() != 0) continue;
    CHECK(cudaMemcpyAsync(box.data(), source, bytes, cudaMemcpyDeviceToHost, self.stream()));
    self.synchronize();
    for_each_run(port, owner, [&](size_t to, size_t from, size_t run) { memcpy(whole + to, &box[from], run); });
  }
}

void upload(Rank& self, const Port& port, const char* whole) {
  std::vector<char> box(shard_bytes(port));
  if (box.empty()) return;
  for_each_run(port, self.rank(), [&](size_t from, size_t to, size_t run) { memcpy(&box[to], whole + from, run); });
  self.synchronize();
  CHECK(cudaMemcpyAsync(self.at<char>(port.address), box.data(), box.size(), cudaMemcpyHostToDevice, self.stream()));
  self.synchronize();
}

void* address(model* self, const Port* port) { return port ? self->at<char>(port->address) : nullptr; }

template <class Make>
int create(model** result, Make make) {
  *result = nullptr;
  std::unique_ptr<model> self;
  if (guarded(nullptr, [&] { self = make(); })) return 1;
  if (guarded(self.get(), [&] { self->open(program()); })) return 1;
  *result = self.release();
  return 0;
}

}  // namespace

int model_ranks() { return program().ranks; }
const model_port* model_argument_port(int index) { return find(program().arguments, index); }
const model_port* model_result_port(int index) { return find(program().results, index); }
void* model_argument(model* self, int index) { return address(self, find(program().arguments, index)); }
const void* model_result(model* self, int index) { return address(self, find(program().results, index)); }
void* model_stream(model* self) { return self->stream(); }
const char* model_error() { return last_error.c_str(); }

int model_make_id(model_id* id) {
  return guarded(nullptr, [&] {
    ncclUniqueId made{};
    if (program().ranks > 1) CHECK(ncclGetUniqueId(&made));
    memcpy(id, &made, sizeof *id);
  });
}

int model_create(const model_options* options, model** result) {
  return create(result, [&] { return std::make_unique<model>(*options); });
}

int model_create_on(const model_options* options, ncclComm_t comm, cudaStream_t stream, model** result) {
  return create(result, [&] {
    if (!comm) fail("the communicator is null");
    model_options own = *options;
    int ranks;
    CHECK(ncclCommCount(comm, &ranks));
    if (ranks != program().ranks) fail("the communicator has %d ranks, and the program %d", ranks, program().ranks);
    CHECK(ncclCommUserRank(comm, &own.rank));
    CHECK(ncclCommCuDevice(comm, &own.device));
    return std::make_unique<model>(own, comm, stream);
  });
}

void model_destroy(model* self) {
  // An all-to-allv's memory is freed first, and must be idle by then.
  if (self && !self->aborted()) guarded(self, [&] { self->finish(); });
  delete self;
}

int model_upload(model* self, int index, const void* whole) {
  return guarded(self, [&] { upload(*self, port_at(program().arguments, index), static_cast<const char*>(whole)); });
}

int model_launch(model* self) {
  return guarded(self, [&] { program().run(*self); });
}

int model_wait(model* self) {
  return guarded(self, [&] { self->synchronize(); });
}

int model_download(model* self, int index, void* whole) {
  return guarded(self, [&] { download(*self, port_at(program().results, index), static_cast<char*>(whole)); });
}
