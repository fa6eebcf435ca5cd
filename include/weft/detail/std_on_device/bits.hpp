// The functions of <bit>, and the magnitudes of long integers.
#pragma once

#include <weft/kernel/bits.hpp>

namespace weft::detail::std_on_device {

WEFT_BUILTIN("abs") long labs(long x);
WEFT_BUILTIN("abs") long long llabs(long long x);

inline i32 popcount(u32 x) { return i32(count_one_bits(x)); }
inline i32 countl_zero(u32 x) { return i32(count_leading_zeros(x)); }
inline i32 countr_zero(u32 x) { return i32(count_trailing_zeros(x)); }
inline i32 countl_one(u32 x) { return i32(count_leading_zeros(~x)); }
inline i32 countr_one(u32 x) { return i32(count_trailing_zeros(~x)); }
inline u32 bit_width(u32 x) { return 32 - count_leading_zeros(x); }
inline bool has_single_bit(u32 x) { return count_one_bits(x) == 1; }
inline u32 bit_floor(u32 x) { return x == 0 ? 0 : 1U << first_leading_bit(x); }
inline u32 bit_ceil(u32 x) { return x <= 1 ? 1 : 2U << first_leading_bit(x - 1); }
inline u32 rotl(u32 x, i32 count) { return (x << (u32(count) & 31)) | (x >> (-u32(count) & 31)); }
inline u32 rotr(u32 x, i32 count) { return (x >> (u32(count) & 31)) | (x << (-u32(count) & 31)); }

// For the other widths, the standard library's own source lowers, and it calls these as `__builtin_clzll` and so on.
inline i32 clz(u32 x) { return countl_zero(x); }
inline i32 ctz(u32 x) { return countr_zero(x); }
inline i32 ffs(i32 x) { return x == 0 ? 0 : ctz(u32(x)) + 1; }
inline i32 parity(u32 x) { return popcount(x) & 1; }
inline u16 bswap16(u16 x) { return u16(x << 8 | x >> 8); }
inline u32 bswap32(u32 x) { return rotl(x & 0xff00ff00, 8) | rotr(x & 0x00ff00ff, 8); }
inline u64 bswap64(u64 x) { return u64{bswap32(u32(x))} << 32 | bswap32(u32(x >> 32)); }

inline i32 clzll(unsigned long long x) { return u32(x >> 32) != 0 ? clz(u32(x >> 32)) : 32 + clz(u32(x)); }
inline i32 ctzll(unsigned long long x) { return u32(x) != 0 ? ctz(u32(x)) : 32 + ctz(u32(x >> 32)); }
inline i32 ffsll(long long x) { return x == 0 ? 0 : ctzll(u64(x)) + 1; }
inline i32 popcountll(unsigned long long x) { return popcount(u32(x)) + popcount(u32(x >> 32)); }
inline i32 parityll(unsigned long long x) { return popcountll(x) & 1; }

inline i32 clzl(unsigned long x) { return clzll(x); }
inline i32 ctzl(unsigned long x) { return ctzll(x); }
inline i32 ffsl(long x) { return ffsll(x); }
inline i32 popcountl(unsigned long x) { return popcountll(x); }
inline i32 parityl(unsigned long x) { return parityll(x); }

}  // namespace weft::detail::std_on_device
