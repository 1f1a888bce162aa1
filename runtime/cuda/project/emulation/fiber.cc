#include "fiber.h"

#include <sys/mman.h>

#include "device.h"

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define WITH_ASAN(...) __VA_ARGS__
#else
#define WITH_ASAN(...)
#endif

#if defined(__SANITIZE_THREAD__) || HAS_FEATURE(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define WITH_TSAN(...) __VA_ARGS__
#else
#define WITH_TSAN(...)
#endif

#ifdef __x86_64__
// swapcontext makes a system call, which would be most of the time of a kernel that shuffles.
extern "C" void waferc_switch_stack(void** from, void* const* to);
asm(R"(
    .pushsection .text
    .type waferc_switch_stack, @function
waferc_switch_stack:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov (%rsi), %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
    .popsection
)");
#else
#define waferc_switch_stack swapcontext
#endif

namespace emulation {
namespace {

constexpr size_t kStackBytes = 256 << 10;

__thread Fiber* running = nullptr;

}  // namespace

Fiber::Fiber(void (*entry)()) : entry_(entry) {
  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) violation("there is no memory for the stacks of a block's threads");
  stack_ = static_cast<char*>(stack);
#ifdef __x86_64__
  // Six saved registers, where to go, and the slot of the return address that a call would have pushed.
  void** frame = reinterpret_cast<void**>(stack_ + kStackBytes) - 8;
  frame[6] = reinterpret_cast<void*>(start);
  own_ = frame;
#else
  getcontext(&own_);
  own_.uc_stack.ss_sp = stack_;
  own_.uc_stack.ss_size = kStackBytes;
  makecontext(&own_, start, 0);
#endif
  WITH_TSAN(own_checker_ = __tsan_create_fiber(0));
}

Fiber::~Fiber() {
  WITH_TSAN(__tsan_destroy_fiber(own_checker_));
  WITH_ASAN(__asan_unpoison_memory_region(stack_, kStackBytes));
  munmap(stack_, kStackBytes);
}

void Fiber::start() {
  WITH_ASAN(__sanitizer_finish_switch_fiber(nullptr, &running->caller_stack_, &running->caller_bytes_));
  running->entry_();
}

void Fiber::resume() {
  running = this;
  WITH_ASAN(void* fake = nullptr; __sanitizer_start_switch_fiber(&fake, stack_, kStackBytes));
  WITH_TSAN(caller_checker_ = __tsan_get_current_fiber(); __tsan_switch_to_fiber(own_checker_, 0));
  waferc_switch_stack(&caller_, &own_);
  WITH_ASAN(__sanitizer_finish_switch_fiber(fake, nullptr, nullptr));
}

void Fiber::yield() {
  Fiber& self = *running;
  WITH_ASAN(void* fake = nullptr; __sanitizer_start_switch_fiber(&fake, self.caller_stack_, self.caller_bytes_));
  WITH_TSAN(__tsan_switch_to_fiber(self.caller_checker_, 0));
  waferc_switch_stack(&self.own_, &self.caller_);
  WITH_ASAN(__sanitizer_finish_switch_fiber(fake, &self.caller_stack_, &self.caller_bytes_));
}

}  // namespace emulation
