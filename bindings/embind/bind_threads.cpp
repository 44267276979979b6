#ifdef NORMLAB_THREADS

#include <emscripten/bind.h>

#include <cstdint>
#include <memory>

#include "kernels/memory.h"
#include "kernels/parallel.h"
#include "values.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the toolchain's names
extern "C" void _emscripten_stack_restore(std::uintptr_t top);
extern "C" void __wasm_init_tls(void* storage);
// NOLINTEND(bugprone-reserved-identifier)

namespace normlab::js {
namespace {

/// A product stages its panels on the stack.
constexpr Index stackBytes = 1 << 18;

/// The linker gives the first thread its storage, but not the address in it through which exceptions are caught.
[[gnu::constructor]] void relocateThreadLocals() { __wasm_init_tls(__builtin_wasm_tls_base()); }

val addressOf(auto* pointer) { return val(static_cast<double>(reinterpret_cast<std::uintptr_t>(pointer))); }

/// What each other thread needs: the top of its stack, and the places in the table of the two functions that it calls.
val expectThreads(int count, bool callerMaySleep) {
  static Buffer<std::byte> stacks(Count{count - 1} * stackBytes);
  threads::expect(count, callerMaySleep);
  val helpers = val::array();
  for (int thread = 1; thread < count; ++thread)
    helpers.call<void>("push", record({{"thread", val(thread)},
                                       {"stackTop", addressOf(stacks.data() + thread * stackBytes)},
                                       {"setStack", addressOf(_emscripten_stack_restore)},
                                       {"help", addressOf(threads::help)}}));
  return helpers;
}

/// Bytes that a file can be read straight into. A view of shared memory outlasts any growth.
using Room = Buffer<std::uint8_t>;

val createRoom(int size) {
  return guarded([size] { return val(std::make_shared<Room>(size)); });
}

val bytesOf(const Room& room) { return borrow(room.data(), room.size()); }

}  // namespace

EMSCRIPTEN_BINDINGS(threads) {
  emscripten::function("expectThreads", expectThreads);
  emscripten::function("createRoom", createRoom);
  emscripten::class_<Room>("Room").smart_ptr<std::shared_ptr<Room>>("Room").property("bytes", bytesOf);
}

}  // namespace normlab::js

#endif
