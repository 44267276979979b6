#pragma once

#include "kernels/view.h"

/// The core starts no thread. Its host lends it some, and they share the loops whose outputs are independent. So any
/// number of threads gives the bits of one.
namespace normlab {

/// Items from `first` up to `end`, for the thread of this number. The caller is thread 0.
struct Share {
  Index first;
  Index end;
  int thread;

  [[nodiscard]] Index size() const { return end - first; }
  /// Of a view without gaps, this share of its numbers.
  template <class T>
  [[nodiscard]] View<T> of(View<T> all) const {
    return {all.data + first, 1, size()};
  }
  template <class T>
  [[nodiscard]] View<T> rowsOf(View<T> all) const {
    return all.rowRange(first, size());
  }
};

struct Loop {
  Index count;
  /// Roughly, for all items on one thread. Small work is not shared.
  double nanoseconds;
  /// Shares start at multiples of this.
  Index step = 1;
};

/// A pass over so many numbers, in shares of whole cache lines. `effort` is in additions for each.
inline Loop passOver(Index count, double effort = 1) { return {count, 0.25 * effort * count, 16}; }

#ifdef NORMLAB_THREADS

inline constexpr int mostThreads = 64;

/// 1 until `threads::expect`.
int threadCount();
/// False for small work, and inside a loop that is being shared.
bool isShared(Loop loop);

namespace threads {

/// The least work, in nanoseconds, that is worth handing to another thread.
inline double smallestShare = 2000;

/// Call it before any model is made. A page's own thread may not sleep, and spins while it waits for the others.
void expect(int count, bool callerMaySleep);
/// What each lent thread runs, with its number from 1. It returns after `dismiss`.
void help(int thread);
void dismiss();

void share(Loop loop, void (*run)(const void* body, Share), const void* body);

}  // namespace threads

/// Calls `body` with shares that together cover the loop. It must neither allocate nor throw.
template <class Body>
void parallelFor(Loop loop, const Body& body) {
  const auto run = [](const void* each, Share share) { (*static_cast<const Body*>(each))(share); };
  isShared(loop) ? threads::share(loop, run, &body) : run(&body, {0, loop.count, 0});
}

#else

constexpr int threadCount() { return 1; }
constexpr bool isShared(Loop /*loop*/) { return false; }

template <class Body>
[[gnu::always_inline]] inline void parallelFor(Loop loop, const Body& body) {
  body(Share{0, loop.count, 0});
}

#endif

}  // namespace normlab
