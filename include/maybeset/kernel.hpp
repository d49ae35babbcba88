#pragma once

#include <string_view>
#include <vector>

namespace maybeset {

/// The kernel in use: "avx512-vbmi", "avx512", "avx2", "neon" or "scalar". It is the best that the
/// CPU has, unless the environment variable MAYBESET_KERNEL names another.
std::string_view kernel_name();

/// The kernels that this CPU can run, best first.
std::vector<std::string_view> available_kernels();

/// Switches kernels for the whole process. All of them give the same bytes and answers.
void use_kernel(std::string_view name);

}  // namespace maybeset
