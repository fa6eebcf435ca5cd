// The operations of a wide kernel for one width. wide_launch.hpp includes this for each, after it has named the class,
// the number of its lanes and the target. Only the functions at the end are particular to x86.
class WEFT_LANES {
 public:
  static constexpr u32 count = WEFT_LANE_COUNT;

 private:
  using Unsigned [[gnu::vector_size(4 * WEFT_LANE_COUNT)]] = u32;
  using Signed [[gnu::vector_size(4 * WEFT_LANE_COUNT)]] = i32;
  using Floats [[gnu::vector_size(4 * WEFT_LANE_COUNT)]] = f32;
  static constexpr u32 all_bits = (1U << count) - 1;

 public:
  /// A word in each lane. Its copy constructor makes every target pass it in memory, if a call is not inlined.
  struct Words {
    WEFT_ON_LANES Words(Unsigned given) : u(given) {}
    WEFT_ON_LANES Words(Signed given) : u(Unsigned(given)) {}
    WEFT_ON_LANES Words(Floats given) : u(Unsigned(given)) {}
    WEFT_ON_LANES Words(const Words& other) : u(other.u) {}
    WEFT_ON_LANES void operator=(const Words& other) { u = other.u; }

    // A target that lacks such vectors would align them less.
    alignas(4 * count) Unsigned u;
  };

  /// Where the active lanes load or store. Most read one word, or a run of words, which needs no gather.
  struct Place {
    enum Kind { one_word, run, scattered };

    Words address;
    Words mask;
    u32* words;
    u32 first;  ///< The address of the first active lane.
    Kind kind;
    u32 binding_words;
  };

  /// It has the invocations of a workgroup from `first_index` on.
  WEFT_LANES(const HostLaunch& launch, vec3u group, u32 first_index)
      : bindings_(launch.bindings),
        inputs_{first_index, group.x, group.y, group.z, launch.groups.x, launch.groups.y, launch.groups.z} {}

  /// `number` is an `ir::WideInput`.
  WEFT_ON_LANES Words input(u32 number) const { return inputs_[number] + (number == 0 ? numbers().u : Unsigned{}); }
  WEFT_ON_LANES Words size(u32 binding) const { return word(bindings_[binding].size); }

  WEFT_ON_LANES Place locate(u32 binding, const Words& address, const Words& mask) const {
    auto* const words = static_cast<u32*>(bindings_[binding].data);
    const auto length = static_cast<u32>(bindings_[binding].bytes / 4);
    const u32 active = bits(mask);
    if (active == 0) return {address, mask, words, 0, Place::scattered, length};
    const u32 first = (active & 1) != 0 ? address.u[0] : lane(address, static_cast<u32>(std::countr_zero(active)));
    if ((bits(address.u != first) & active) == 0) return {address, mask, words, first, Place::one_word, length};
    const bool is_run = active == all_bits && bits(address.u != first + numbers().u) == 0;
    return {address, mask, words, first, is_run ? Place::run : Place::scattered, length};
  }

  WEFT_ON_LANES static void guard([[maybe_unused]] const Place& place, [[maybe_unused]] u32 offset) {
    if constexpr (guards_every_kernel) {
      const u32 room = place.binding_words > offset ? place.binding_words - offset : 0;
      if ((bits(place.address.u >= room) & bits(place.mask)) != 0) host_lanes_left_binding();
    }
  }

  WEFT_ON_LANES static Words load(const Place& place, u32 offset) {
    guard(place, offset);
    if (place.kind == Place::scattered) return gather(place.words + offset, place.address, place.mask);
    const u32* const first = place.words + place.first + offset;
    if (place.kind == Place::one_word) {
      u32 one = 0;
      std::memcpy(&one, first, sizeof(one));
      return word(one);
    }
    Unsigned run;
    std::memcpy(&run, first, sizeof(run));
    return run;
  }

  WEFT_ON_LANES static void store(const Place& place, u32 offset, const Words& value) {
    guard(place, offset);
    if (place.kind != Place::run) return scatter(place.words + offset, place.address.u, bits(place.mask), value.u);
    std::memcpy(place.words + place.first + offset, &value.u, sizeof(Unsigned));
  }

  WEFT_ON_LANES static Words word(u32 value) { return value + Unsigned{}; }
  WEFT_ON_LANES static bool any(const Words& mask) { return bits(mask) != 0; }

  WEFT_ON_LANES static Words select(const Words& otherwise, const Words& chosen, const Words& mask) {
    return Signed(mask.u) < 0 ? chosen.u : otherwise.u;
  }

#define WEFT_LANE_OPERATION(name, Type, formula)                    \
  WEFT_ON_LANES static Words name(const Words& x, const Words& y) { \
    const auto a = Type(x.u);                                       \
    const auto b = Type(y.u);                                       \
    return formula;                                                 \
  }
#define WEFT_LANE_ORDER(letter, Type)                    \
  WEFT_LANE_OPERATION(less_##letter, Type, a < b)        \
  WEFT_LANE_OPERATION(less_equal_##letter, Type, a <= b) \
  WEFT_LANE_OPERATION(min_##letter, Type, b < a ? b : a) \
  WEFT_LANE_OPERATION(max_##letter, Type, a < b ? b : a)

  WEFT_LANE_ORDER(f, Floats)
  WEFT_LANE_ORDER(i, Signed)
  WEFT_LANE_ORDER(u, Unsigned)
  WEFT_LANE_OPERATION(not_equal_f, Floats, a != b)
  WEFT_LANE_OPERATION(not_equal_u, Unsigned, a != b)
  WEFT_LANE_OPERATION(add_f, Floats, a + b)
  WEFT_LANE_OPERATION(subtract_f, Floats, a - b)
  WEFT_LANE_OPERATION(multiply_f, Floats, a* b)
  WEFT_LANE_OPERATION(divide_f, Floats, a / b)
  WEFT_LANE_OPERATION(add_u, Unsigned, a + b)
  WEFT_LANE_OPERATION(subtract_u, Unsigned, a - b)
  WEFT_LANE_OPERATION(multiply_u, Unsigned, a* b)
  WEFT_LANE_OPERATION(bit_and, Unsigned, a& b)
  WEFT_LANE_OPERATION(bit_or, Unsigned, a | b)
  WEFT_LANE_OPERATION(bit_xor, Unsigned, a ^ b)
  // A lane that is not active may hold any operands, and must not trap.
  WEFT_LANE_OPERATION(divide_u, Unsigned, a / (b == 0 ? b + 1 : b))
  WEFT_LANE_OPERATION(divide_i, Signed, b == -1 ? Signed(-x.u) : a / (y.u + 1 <= 1 ? Signed{} + 1 : b))
  WEFT_LANE_OPERATION(shift_left, Unsigned, a << (b & 31))
  WEFT_LANE_OPERATION(shift_right_u, Unsigned, a >> (b & 31))
  WEFT_LANE_OPERATION(shift_right_i, Signed, a >> (b & 31))

#undef WEFT_LANE_ORDER
#undef WEFT_LANE_OPERATION

  WEFT_ON_LANES static Words i_to_f(const Words& x) { return __builtin_convertvector(Signed(x.u), Floats); }
  WEFT_ON_LANES static Words u_to_f(const Words& x) { return __builtin_convertvector(x.u, Floats); }
  WEFT_ON_LANES static Words f_to_i(const Words& x) { return __builtin_convertvector(Floats(x.u), Signed); }

  WEFT_ON_LANES static Words f_to_u(const Words& x) {
    const auto value = Floats(x.u);
    return value < 0x1p31F ? f_to_i(x).u : f_to_i(value - 0x1p31F).u + 0x80000000U;
  }

  template <class Scalar, class Function, class... Operands>
  WEFT_ON_LANES static Words by_lane(const Function& function, const Operands&... operands) {
    Unsigned result{};
    for (u32 i = 0; i < count; ++i)
      result[i] = std::bit_cast<u32>(static_cast<Scalar>(function(std::bit_cast<Scalar>(lane(operands, i))...)));
    return result;
  }

#if WEFT_LANE_COUNT == 16
  WEFT_ON_LANES static Words sqrt(const Words& x) { return Floats(_mm512_maskz_sqrt_ps(all_bits, __m512(x.u))); }

  template <Rounding To>
  WEFT_ON_LANES static Words rounded(const Words& x) {
    return Floats(_mm512_maskz_roundscale_ps(all_bits, __m512(x.u), static_cast<int>(To)));
  }

 private:
  WEFT_ON_LANES static u32 bits(const Words& mask) { return _mm512_movepi32_mask(__m512i(mask.u)); }

  WEFT_ON_LANES static Words gather(const u32* words, const Words& address, const Words& mask) {
    return Unsigned(
        _mm512_mask_i32gather_epi32(__m512i{}, static_cast<__mmask16>(bits(mask)), __m512i(address.u), words, 4));
  }
#else
  WEFT_ON_LANES static Words sqrt(const Words& x) { return Floats(_mm256_sqrt_ps(__m256(x.u))); }

  template <Rounding To>
  WEFT_ON_LANES static Words rounded(const Words& x) {
    return Floats(_mm256_round_ps(__m256(x.u), static_cast<int>(To)));
  }

 private:
  WEFT_ON_LANES static u32 bits(const Words& mask) { return static_cast<u32>(_mm256_movemask_ps(__m256(mask.u))); }

  WEFT_ON_LANES static Words gather(const u32* words, const Words& address, const Words& mask) {
    return Unsigned(_mm256_mask_i32gather_epi32(__m256i{}, reinterpret_cast<const int*>(words), __m256i(address.u),
                                                __m256i(mask.u), 4));
  }
#endif

  WEFT_ON_LANES static Words numbers() {
    static constexpr std::array<u32, 16> all{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Unsigned first;
    std::memcpy(&first, all.data(), sizeof(first));
    return first;
  }

  /// It takes a copy, so that the operand itself can stay in a register.
  WEFT_ON_LANES static u32 lane(const Words& x, u32 i) {
    std::array<u32, count> each;
    std::memcpy(each.data(), &x.u, sizeof(each));
    return each[i];
  }

  WEFT_ON_LANES static void scatter(u32* words, Unsigned address, u32 active, Unsigned value) {
    for (; active != 0; active &= active - 1) {
      const auto i = static_cast<u32>(std::countr_zero(active));
      const u32 one = lane(value, i);
      std::memcpy(words + lane(address, i), &one, sizeof(one));
    }
  }

  const HostBinding* bindings_;
  std::array<u32, 7> inputs_;
};

template <class Kernel>
[[gnu::flatten]] WEFT_ON_LANES void run_in_lanes(const WEFT_LANES* /*kind*/, const HostLaunch& launch, u32 first,
                                                 u32 end) {
  constexpr vec3u size = Kernel::workgroup_size;
  vec3u group = launch.group_at(first);
  for (u32 number = first; number < end; ++number, launch.advance(group)) {
    for (u32 index = 0; index < size.x * size.y * size.z; index += WEFT_LANES::count)
      Compiled<Kernel>::run_lanes(WEFT_LANES(launch, group, index));
  }
}

#undef WEFT_LANES
#undef WEFT_LANE_COUNT
#undef WEFT_ON_LANES
