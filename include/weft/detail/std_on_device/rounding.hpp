// The functions of <cmath> that round to an integer type. ../std_on_device.hpp includes this for each `Real`.

namespace weft::detail::WEFT_REAL_FORMS {

inline long lround(Real x) { return static_cast<long>(round(x)); }
inline long long llround(Real x) { return static_cast<long long>(round(x)); }
inline long lrint(Real x) { return static_cast<long>(rint(x)); }
inline long long llrint(Real x) { return static_cast<long long>(rint(x)); }

}  // namespace weft::detail::WEFT_REAL_FORMS
