#pragma once

// One key in a layer of whole lines. A call costs as much as the work, so programs that are built
// for AVX2 or AVX-512 get it inline; all others call the kernel that was chosen at run time.

#include <cstdint>

#include "maybeset/core/layout.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

// The linker keeps one function of each name, and must not give AVX to files that were built
// without it. So all that is defined here, and all that inlines it, is named for its instructions.
#if defined(__AVX512F__)
#define MAYBESET_INSTRUCTIONS avx512
#define MAYBESET_SINGLE_KEY [[gnu::always_inline, gnu::abi_tag("avx512")]]
#elif defined(__AVX2__)
#define MAYBESET_INSTRUCTIONS avx2
#define MAYBESET_SINGLE_KEY [[gnu::always_inline, gnu::abi_tag("avx2")]]
#else
#define MAYBESET_INSTRUCTIONS baseline
#define MAYBESET_SINGLE_KEY [[gnu::always_inline]]
#endif

namespace maybeset::core {

void call_insert_in_line(std::uint64_t* line, std::uint64_t pattern);
bool call_find_in_line(const std::uint64_t* line, std::uint64_t pattern);

inline namespace MAYBESET_INSTRUCTIONS {

#if defined(__AVX512F__)

[[gnu::always_inline]] inline __m512i bits_of(std::uint64_t pattern) {
  const __m128i bytes = _mm_cvtsi64_si128(static_cast<std::int64_t>(pattern));
  return _mm512_maskz_rolv_epi64(0xff, _mm512_set1_epi64(1),
                                 _mm512_maskz_cvtepu8_epi64(0xff, bytes));
}
[[gnu::always_inline]] inline void insert_in_line(std::uint64_t* line, std::uint64_t pattern) {
  _mm512_storeu_si512(line, _mm512_loadu_si512(line) | bits_of(pattern));
}
[[gnu::always_inline]] inline bool find_in_line(const std::uint64_t* line, std::uint64_t pattern) {
  return _mm512_testn_epi64_mask(_mm512_loadu_si512(line), bits_of(pattern)) == 0;
}

#elif defined(__AVX2__)

/// The positions in the first or second half of a line, one to a word.
[[gnu::always_inline]] inline __m256i positions_of(std::uint64_t pattern, int half) {
  const std::int64_t first = -256 + 4 * half;  // A byte with its top bit set selects zero.
  return _mm256_shuffle_epi8(_mm256_set1_epi64x(static_cast<std::int64_t>(pattern & position_bits)),
                             _mm256_setr_epi64x(first, first + 1, first + 2, first + 3));
}
[[gnu::always_inline]] inline void insert_in_line(std::uint64_t* line, std::uint64_t pattern) {
  auto* const halves = reinterpret_cast<__m256i*>(line);
  for (int half = 0; half < 2; ++half) {
    const __m256i bits = _mm256_sllv_epi64(_mm256_set1_epi64x(1), positions_of(pattern, half));
    _mm256_storeu_si256(halves + half, _mm256_loadu_si256(halves + half) | bits);
  }
}
[[gnu::always_inline]] inline bool find_in_line(const std::uint64_t* line, std::uint64_t pattern) {
  const auto* const halves = reinterpret_cast<const __m256i*>(line);
  const __m256i both = _mm256_srlv_epi64(_mm256_loadu_si256(halves), positions_of(pattern, 0)) &
                       _mm256_srlv_epi64(_mm256_loadu_si256(halves + 1), positions_of(pattern, 1));
  return _mm256_testc_si256(both, _mm256_set1_epi64x(1)) != 0;
}

#else

[[gnu::always_inline]] inline void insert_in_line(std::uint64_t* line, std::uint64_t pattern) {
  call_insert_in_line(line, pattern);
}
[[gnu::always_inline]] inline bool find_in_line(const std::uint64_t* line, std::uint64_t pattern) {
  return call_find_in_line(line, pattern);
}

#endif

[[gnu::always_inline]] inline void insert_in_lines(std::uint64_t* words, const layer_shape& shape,
                                                   key_hash key) {
  for_each_block({shape.blocks, shape.sections, line_words}, key,
                 [words](std::uint64_t first_word, std::uint64_t pattern) {
                   insert_in_line(words + first_word, pattern);
                   return true;
                 });
}

[[gnu::always_inline]] inline bool find_in_lines(const std::uint64_t* words,
                                                 const layer_shape& shape, key_hash key) {
  // No branch on an answer: it would be a guess, and would keep lookups from overlapping.
  bool found = true;
  for_each_block({shape.blocks, shape.sections, line_words}, key,
                 [words, &found](std::uint64_t first_word, std::uint64_t pattern) {
                   found &= find_in_line(words + first_word, pattern);
                   return true;
                 });
  return found;
}

}  // namespace MAYBESET_INSTRUCTIONS
}  // namespace maybeset::core
