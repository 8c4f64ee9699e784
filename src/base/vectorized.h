#pragma once

namespace varve {

#ifdef __x86_64__
namespace vectorized_detail {

template <typename Body>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,bmi2,popcnt"), gnu::flatten]] void RunWithAvx512(const Body& body) {
  body();
}

template <typename Body>
[[gnu::target("avx2,bmi2,popcnt"), gnu::flatten]] void RunWithAvx2(const Body& body) {
  body();
}

}  // namespace vectorized_detail
#endif

/// Runs a small loop as compiled for the widest vectors that this processor has.
template <typename Body>
void Vectorized(const Body& body) {
#ifdef __x86_64__
  // The processors that had AVX-512 before this extension slow down when they use it.
  if (__builtin_cpu_supports("avx512vbmi2")) {
    return vectorized_detail::RunWithAvx512(body);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return vectorized_detail::RunWithAvx2(body);
  }
#endif
  body();
}

}  // namespace varve
