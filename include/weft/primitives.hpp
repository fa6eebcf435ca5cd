// Parallel primitives. Each records into `Commands`, takes its scratch memory from the device, and gives the same bits
// on every run on one device. Any input may have its count on the device (`view.first(count)`); paired views must then
// have the same count, and the cost follows the count. Each throws a `weft::Error`, and records nothing, if lengths
// differ, if an output overlaps another view, or if a view is larger than a binding or has over 2^31 elements.
#pragma once

#include <weft/primitives/compact.hpp>
#include <weft/primitives/histogram.hpp>
#include <weft/primitives/indirect.hpp>
#include <weft/primitives/merge.hpp>
#include <weft/primitives/partition.hpp>
#include <weft/primitives/scan.hpp>
#include <weft/primitives/segmented.hpp>
#include <weft/primitives/sort.hpp>
#include <weft/primitives/top_k.hpp>
#include <weft/primitives/unique.hpp>
#include <weft/transfer.hpp>
