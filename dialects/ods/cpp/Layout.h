// The `dist` dialect and its attribute.

#pragma once

#include "Common.h"

namespace waferc::dist {
/// One digit of a coordinate, and its role. `waferc_mlir` mirrors this, field for field.
struct Spread {
  enum Kind : uint64_t { Replicated, Owner, Split, Partial, Window } kind = Replicated;
  /// The owner's coordinate, the dimension that is split, or what the terms are over.
  uint64_t index = 0;
  uint64_t block = 0;
  /// The terms, or a window's extent.
  uint64_t count = 0;

  /// The highest digit has none.
  uint64_t radix = 0;

  auto fields() const { return std::tie(kind, index, block, count, radix); }
  bool operator==(const Spread &other) const { return fields() == other.fields(); }
  friend llvm::hash_code hash_value(const Spread &s) { return llvm::hash_value(s.fields()); }
};
} // namespace waferc::dist

#include "DistDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "DistAttrs.h.inc"
