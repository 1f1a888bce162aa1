/* Collectives among all of a model's ranks, with NCCL's arguments and a `model` for the communicator.
 *
 * A call follows the schedule that waferc made for its kind and size, if there is one, and is otherwise NCCL's own.
 * Every rank makes the same calls in one order. They are queued on `stream`, and their two buffers must not overlap.
 * After a failure, model_error() says why. */
#ifndef COLLECTIVES_H
#define COLLECTIVES_H

#include <nccl.h>

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* As model_create, but on the caller's own communicator, which may be blocking or not and must have model_ranks()
 * ranks. It gives the rank and the device, so those options and the id are not read. Arithmetic goes on `stream`, or on
 * a stream of the model's own if that is NULL. Both must outlive the model, which never destroys or aborts them: after
 * a failure, abort the communicator before model_destroy. The time-out cannot end a call that blocks inside NCCL.
 * Such models cannot find the other ranks of their process, so set without_graphs if a process has several. */
int model_create_on(const model_options* options, ncclComm_t comm, cudaStream_t stream, model** result);

ncclResult_t wafercBroadcast(const void* send, void* receive, size_t count, ncclDataType_t type, int root, model* self,
                             cudaStream_t stream);
ncclResult_t wafercReduce(const void* send, void* receive, size_t count, ncclDataType_t type, ncclRedOp_t op, int root,
                          model* self, cudaStream_t stream);
ncclResult_t wafercAllReduce(const void* send, void* receive, size_t count, ncclDataType_t type, ncclRedOp_t op,
                             model* self, cudaStream_t stream);
/* For these three, `count` is that of one rank's part. */
ncclResult_t wafercAllGather(const void* send, void* receive, size_t count, ncclDataType_t type, model* self,
                             cudaStream_t stream);
ncclResult_t wafercReduceScatter(const void* send, void* receive, size_t count, ncclDataType_t type, ncclRedOp_t op,
                                 model* self, cudaStream_t stream);
ncclResult_t wafercAlltoAll(const void* send, void* receive, size_t count, ncclDataType_t type, model* self,
                            cudaStream_t stream);

/* Each array is on the host, with an entry for each rank, in elements. A count may be 0. The ranks swap their counts
 * and plan their paths afresh, so this call waits for `stream`, and cannot be captured in a graph. */
ncclResult_t wafercAlltoAllv(const void* send, const size_t* send_counts, const size_t* send_offsets, void* receive,
                             const size_t* receive_counts, const size_t* receive_offsets, ncclDataType_t type,
                             model* self, cudaStream_t stream);

/* These follow the routing that the project was made for, with tokens of `count` elements. A source holds its tokens in
 * order, and a destination those that it gets, source by source. The combine leaves alone a token with no destination.
 */
ncclResult_t wafercDispatch(const void* send, void* receive, size_t count, ncclDataType_t type, model* self,
                            cudaStream_t stream);
ncclResult_t wafercCombine(const void* send, void* receive, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           model* self, cudaStream_t stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
