#pragma once

// How a kernel is compiled for each CPU and chosen at run time. A kernel's source includes this
// first, then has Highway include the source again for each target; see lines.cpp.

#define HWY_WANT_AVX3_DL
#define HWY_COMPILE_ALL_ATTAINABLE
// SSE is slower than plain code here, and newer targets add nothing that we use.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2 | MAYBESET_NEON | HWY_EMU128 | HWY_SCALAR))

#include <hwy/detect_compiler_arch.h>

#include <array>
#include <atomic>
#include <cstddef>

#if __has_include(<hwy/abort.h>)  // Highway 1.2 and later
#define MAYBESET_NEON HWY_NEON_WITHOUT_AES
#define MAYBESET_CHOOSE_NEON HWY_CHOOSE_NEON_WITHOUT_AES
#else
#define MAYBESET_NEON HWY_NEON
#define MAYBESET_CHOOSE_NEON HWY_CHOOSE_NEON
#endif

/// False for the scalar kernel, which runs the plain code of the layouts.
#define MAYBESET_HAS_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

/// The function of this name in the kernel in use.
#define MAYBESET_KERNEL(name)                                                             \
  ([] {                                                                                   \
    static constexpr std::array<decltype(HWY_CHOOSE_FALLBACK(name)), kernel_count> table{ \
        HWY_CHOOSE_AVX3_DL(name), HWY_CHOOSE_AVX3(name), HWY_CHOOSE_AVX2(name),           \
        MAYBESET_CHOOSE_NEON(name), HWY_CHOOSE_FALLBACK(name)};                           \
    return table[kernel_index()];                                                         \
  }())

namespace maybeset::core {

inline constexpr std::size_t kernel_count = 5;

/// kernel_count until one is chosen.
extern std::atomic<std::size_t> chosen_kernel;
[[gnu::cold]] std::size_t choose_kernel();

inline std::size_t kernel_index() {
  const std::size_t index = chosen_kernel.load(std::memory_order_relaxed);
  return index != kernel_count ? index : choose_kernel();
}

}  // namespace maybeset::core
