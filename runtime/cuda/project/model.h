/* The program as a library. It runs on model_ranks() GPUs: one `model` for each, each driven by a thread of its own,
 * in one process or in many.
 *
 * Functions that return int give 0 on success. Otherwise model_error() says why, and all that may still be done with
 * the model is to destroy it. Those marked "collective" must be called by every rank, in one order. */
#ifndef MODEL_H
#define MODEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define MODEL_API_VERSION 1

typedef struct model model;

/* Names one run of the program, so that its ranks can find each other. */
typedef struct {
  char bytes[128];
} model_id;

typedef struct {
  int rank;
  /* As cudaSetDevice counts them. */
  int device;
  /* From model_make_id on rank 0; unused if there is one rank. */
  model_id id;
  /* How long any one wait may take before communication is aborted; 0 for no limit. */
  double timeout_seconds;
  /* Launches kernels one by one, rather than as CUDA graphs. */
  int without_graphs;
} model_options;

/* An argument or result: a dense, row-major array, of which each rank holds one box. */
typedef struct {
  const char* name;
  /* As NumPy writes it, such as "<f4"; bfloat16 is "<V2". */
  const char* dtype;
  size_t element_bytes;
  int dimensions;
  const int64_t* shape;
  const int64_t* shard_shape;
  /* Where each rank's box starts: `dimensions` indices for each rank. Ranks may hold the same box. */
  const int64_t* origins;
} model_port;

int model_ranks(void);
/* NULL past the last. */
const model_port* model_argument_port(int index);
const model_port* model_result_port(int index);

int model_make_id(model_id* id);
/* Collective. Allocates all the memory that the program will ever use. */
int model_create(const model_options* options, model** result);
/* Collective, unless a call has failed. */
void model_destroy(model* self);

/* This rank's box, in device memory, at an address that never changes. A launch leaves arguments as they are, so weights
 * need loading only once. The exception is an argument that the program donates to a result with the same boxes: it
 * then holds that result, ready for the next launch. Results last until the next launch or upload. */
void* model_argument(model* self, int index);
const void* model_result(model* self, int index);
/* The cudaStream_t on which arguments are read and results become ready. */
void* model_stream(model* self);

/* Copies this rank's box out of a whole array on the host. */
int model_upload(model* self, int index, const void* whole);
/* Collective. Queues one run; it waits only where a loop or a branch on the host depends on data, and for the other
 * ranks of this process to launch too. Code that runs for the first time is waited for, and then captured as a graph. */
int model_launch(model* self);
/* Waits for the runs queued so far. */
int model_wait(model* self);
/* Collective. Waits, and puts a whole result together on the host of rank 0; other ranks may pass NULL. */
int model_download(model* self, int index, void* whole);

/* The calling thread's last error. */
const char* model_error(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
