// Analytic values for the problems of reference_test.cpp, which says how each is set up.
#pragma once

#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd::exact {

/// From 150 to 300 THz.
inline const Numbers slab_transmission{0.4382844, 0.7044543, 0.9940774, 0.7976878, 0.4913672, 0.3391556,
                                       0.2837779, 0.2885738, 0.3567695, 0.5326392, 0.858428,  0.9691106,
                                       0.6465199, 0.4090509, 0.3063909, 0.2791145};

/// From 100 to 600 THz.
inline const Numbers drude_transmission{0.1363684, 0.2703657, 0.416012,  0.5532554, 0.6708825, 0.7651196,
                                        0.8368699, 0.889299,  0.9262576, 0.9514352, 0.9679943};
inline const Numbers drude_reflection{0.7354496, 0.6166131,  0.4878737,  0.3671017,  0.2642299, 0.182511,
                                      0.1210109, 0.07678571, 0.04630096, 0.02619115, 0.01358523};

/// In metres: total widths from 100 to 300 THz, and bistatic ones at 200 THz from 0 to 180 degrees.
inline const Numbers tmz_widths{3.279315e-06, 4.524729e-06, 4.01893e-06,  4.49322e-06,  5.07066e-06, 3.722018e-06,
                                3.629062e-06, 3.480379e-06, 1.965766e-06, 1.934434e-06, 1.686329e-06};
inline const Numbers tez_widths{1.46739e-06,  2.522177e-06, 2.807482e-06, 3.508955e-06, 3.902625e-06, 3.582071e-06,
                                3.489772e-06, 2.930717e-06, 2.442728e-06, 1.953104e-06, 1.243684e-06};
inline const Numbers tmz_bistatic{1.677822e-05, 9.663167e-06, 8.404214e-07, 9.784359e-07,
                                  1.375264e-06, 3.73307e-07,  1.424802e-06};
inline const Numbers tez_bistatic{1.344918e-05, 7.795769e-06, 2.843546e-06, 1.448916e-06,
                                  1.547808e-07, 1.246187e-06, 2.557277e-06};

/// The modes with 3, 4 and 5 periods around the ring.
inline const Numbers ring_frequencies{3.543298e+13, 4.419871e+13, 5.269733e+13};
inline const Numbers ring_q{77.2554, 343.9165, 1634.206};

}  // namespace weft::fdtd::exact
