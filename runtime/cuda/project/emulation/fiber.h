// A stack on which one emulated thread can pause. The sanitizers are told of each switch.
#pragma once

#include <stddef.h>
#include <ucontext.h>

namespace emulation {

class Fiber {
 public:
  // `entry` never returns: it yields.
  explicit Fiber(void (*entry)());
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Runs the fiber until it yields.
  void resume();
  // Goes back to whoever resumed the running fiber.
  static void yield();

 private:
  static void start();

#ifdef __x86_64__
  using Context = void*;
#else
  using Context = ucontext_t;
#endif

  void (*entry_)();
  char* stack_;
  Context own_{}, caller_{};
  const void* caller_stack_ = nullptr;
  size_t caller_bytes_ = 0;
  void *own_checker_ = nullptr, *caller_checker_ = nullptr;
};

}  // namespace emulation
