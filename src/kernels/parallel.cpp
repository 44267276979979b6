#include "kernels/parallel.h"

#ifdef NORMLAB_THREADS

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "kernels/memory.h"

#ifdef __EMSCRIPTEN__
#include <emscripten/atomic.h>
#endif

namespace normlab {
namespace {

/// About a millisecond, which outlasts the gaps between the loops of one step.
constexpr int spins = 2'000'000;
/// Work that takes longer than this is cut finer, so that a thread on a fast core can take over from a slow one.
constexpr double longShare = 3e5;
constexpr int dismissed = -1;

/// A number that one thread waits for: first by spinning, and then asleep.
class alignas(cacheLine) Signal {
 public:
  std::atomic<int> value{0};

  void awaitChangeFrom(int old, bool maySleep) {
    for (int spin = 0; spin < spins; spin += maySleep ? 1 : 0)
      if (value.load(std::memory_order_relaxed) != old) return;
    isAsleep_ = true;
#ifdef __EMSCRIPTEN__
    emscripten_atomic_wait_u32(&value, old, ATOMICS_WAIT_DURATION_INFINITE);
#else
    value.wait(old);
#endif
    isAsleep_ = false;
  }

  /// Call it after a change.
  void wake() {
    if (!isAsleep_) return;
#ifdef __EMSCRIPTEN__
    emscripten_atomic_notify(&value, 1);
#else
    value.notify_one();
#endif
  }

 private:
  std::atomic<bool> isAsleep_{false};
};

int count = 1;
bool callerSleeps = true;

/// The loop at hand. It is written before any of its shares can be claimed, and stays until all are done.
struct alignas(cacheLine) {
  Loop loop;
  void (*run)(const void*, Share);
  const void* body;
  int shares;
  int sharesEach;
} shared{};

/// Each thread's unclaimed shares. It gets the same rows of one op after another, and so finds them in its own cache.
std::array<Signal, mostThreads> unclaimed;
Signal unfinished;

void drain(int owner, int thread) {
  std::atomic<int>& left = unclaimed[owner].value;
  for (int seen = left; seen > 0; seen = left) {
    if (!left.compare_exchange_strong(seen, seen - 1)) continue;
    const Loop loop = shared.loop;
    const Count steps = (loop.count + loop.step - 1) / loop.step;
    const auto start = [=](int share) {
      return std::min(loop.count, static_cast<Index>(steps * share / shared.shares) * loop.step);
    };
    const int share = (owner + 1) * shared.sharesEach - seen;
    shared.run(shared.body, {start(share), start(share + 1), thread});
    if (--unfinished.value == 0) unfinished.wake();
  }
}

/// Its own shares first, and then any that a late or absent thread has left.
void work(int thread) {
  for (int offset = 0; offset < count; ++offset) drain((thread + offset) % count, thread);
}

}  // namespace

int threadCount() { return count; }

bool isShared(Loop loop) {
  return count > 1 && loop.count > loop.step && loop.nanoseconds >= 2 * threads::smallestShare && shared.shares == 0;
}

void threads::expect(int threads, bool callerMaySleep) {
  count = threads;
  callerSleeps = callerMaySleep;
  for (Signal& each : unclaimed) each.value = 0;
}

void threads::help(int thread) {
  Signal& own = unclaimed[thread];
  while (own.value != dismissed) {
    work(thread);
    own.awaitChangeFrom(0, true);
  }
}

void threads::dismiss() {
  for (Signal& each : unclaimed) {
    each.value = dismissed;
    each.wake();
  }
}

void threads::share(Loop loop, void (*run)(const void*, Share), const void* body) {
  const auto steps = std::ceil(static_cast<double>(loop.count) / loop.step);
  const auto owners = static_cast<int>(std::min({static_cast<double>(count), steps, loop.nanoseconds / smallestShare}));
  const auto each = static_cast<int>(std::clamp(std::min(loop.nanoseconds / longShare, steps) / owners, 1.0, 4.0));
  shared = {loop, run, body, owners * each, each};
  unfinished.value = shared.shares;
  for (int owner = 0; owner < owners; ++owner) {
    unclaimed[owner].value = each;
    unclaimed[owner].wake();
  }
  work(0);
  for (int left = unfinished.value; left > 0; left = unfinished.value) unfinished.awaitChangeFrom(left, callerSleeps);
  shared.shares = 0;
}

}  // namespace normlab

#endif
