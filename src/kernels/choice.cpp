// clang-format off
#include "kernels/targets.hpp"
#include <hwy/detect_targets.h>
// clang-format on

#include <cstdlib>
#include <string>

#include "maybeset/error.hpp"
#include "maybeset/kernel.hpp"

namespace maybeset {
namespace {

/// In the order of MAYBESET_KERNEL's table.
constexpr std::array<std::string_view, core::kernel_count> names{"avx512-vbmi", "avx512", "avx2",
                                                                 "neon", "scalar"};

// Highway's own detection is in its shared library, which every program would then need.
std::array<bool, core::kernel_count> runnable_kernels() {
  const auto built = [](auto target) { return (HWY_TARGETS & target) != 0; };
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  const bool vbmi = avx512 && __builtin_cpu_supports("avx512vbmi") &&
                    __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("gfni") &&
                    __builtin_cpu_supports("avx512bitalg") &&
                    __builtin_cpu_supports("avx512vpopcntdq");
  return {vbmi && built(HWY_AVX3_DL), avx512 && built(HWY_AVX3), avx2 && built(HWY_AVX2), false,
          true};
#else
  return {false, false, false, built(MAYBESET_NEON), true};
#endif
}

std::size_t index_of(std::string_view name) {
  const auto runnable = runnable_kernels();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (runnable[i] && (name.empty() || name == names[i])) return i;
  }
  std::string message =
      "this CPU has no kernel " + in_quotes(name) + "; unset MAYBESET_KERNEL or choose from:";
  for (const std::string_view available : available_kernels()) (message += ' ') += available;
  throw error(error_code::invalid_argument, message);
}

}  // namespace

std::atomic<std::size_t> core::chosen_kernel = core::kernel_count;

std::size_t core::choose_kernel() {
  const char* const forced = std::getenv("MAYBESET_KERNEL");
  return chosen_kernel = index_of(forced != nullptr ? forced : "");
}

std::string_view kernel_name() { return names[core::kernel_index()]; }

std::vector<std::string_view> available_kernels() {
  const auto runnable = runnable_kernels();
  std::vector<std::string_view> available;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (runnable[i]) available.push_back(names[i]);
  }
  return available;
}

void use_kernel(std::string_view name) { core::chosen_kernel = index_of(name); }

}  // namespace maybeset
