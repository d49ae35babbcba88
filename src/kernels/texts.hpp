#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace maybeset::core {

/// hash_bytes of each key. `high` is null unless the hashes are wide.
void hash_texts(std::span<const std::string_view> keys, std::uint64_t seed, std::uint64_t* low,
                std::uint64_t* high);

}  // namespace maybeset::core
