// What the compiler tells the runtime about a program.
#pragma once

#include "../model.h"

namespace waferc {

class Rank;

template <class T>
struct List {
  const T* items = nullptr;
  int count = 0;

  constexpr List() = default;
  template <int N>
  constexpr List(const T (&array)[N]) : items(array), count(N) {}

  const T* begin() const { return items; }
  const T* end() const { return items + count; }
};

struct Port : model_port {
  // Of this rank's box, in the arena.
  size_t address;
};

// The arguments of ncclCommSplit, by rank.
struct Split {
  const int* colors;
  const int* keys;
};

struct Program {
  int ranks = 1;
  // Every tensor has a fixed place in one allocation, which starts with the constants.
  size_t arena_bytes = 0, constant_bytes = 0;
  List<Port> arguments, results;
  List<Split> splits;
  // Each communication, as a message should name it.
  List<const char*> communications;
  int graphs = 0;
  bool uses_gemm = false;
  void (*run)(Rank&) = nullptr;
};

const Program& program();

}  // namespace waferc

extern "C" const char waferc_constants[];
