// What Rust needs and MLIR's C interface lacks. `waferc_mlir` declares these functions.

#include "Layout.h"
#include "mlir/CAPI/IR.h"

using namespace waferc;

namespace {
// By bits, since a `double` would not keep every NaN as it is.
Attribute literal(Type type, uint64_t bits) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    return ArrayAttr::get(type.getContext(), {literal(part, uint32_t(bits)), literal(part, bits >> 32)});
  }
  APInt value(type.getIntOrFloatBitWidth(), bits);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), value));
  return IntegerAttr::get(type, value);
}

uint64_t bitsOf(Attribute literal) {
  if (auto parts = dyn_cast<ArrayAttr>(literal))
    return bitsOf(parts[0]) | bitsOf(parts[1]) << 32;
  if (auto real = dyn_cast<FloatAttr>(literal))
    return real.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(literal).getValue().getZExtValue();
}
} // namespace

extern "C" {
/// A diagnostic names its op's line, and need not quote the op, which may hold megabytes.
void wafercContextKeepDiagnosticsShort(MlirContext context) { unwrap(context)->printOpOnDiagnostic(false); }

MlirAttribute wafercLiteralGet(MlirType element, uint64_t bits) { return wrap(literal(unwrap(element), bits)); }

/// False unless `attribute` is a literal of type `element`, which has at most 64 bits.
bool wafercLiteralRead(MlirAttribute attribute, MlirType element, uint64_t *bits) {
  if (literalType(unwrap(attribute)) != unwrap(element))
    return false;
  *bits = bitsOf(unwrap(attribute));
  return true;
}

/// The lists of a layout, which the context or the caller owns.
struct RawLayout {
  const dist::Spread *digits[2];
  const uint64_t *order;
  size_t counts[3];
};

MlirAttribute wafercLayoutGet(MlirContext context, const RawLayout *raw) {
  ArrayRef x(raw->digits[0], raw->counts[0]), y(raw->digits[1], raw->counts[1]);
  return wrap(Attribute(dist::LayoutAttr::get(unwrap(context), x, y, ArrayRef(raw->order, raw->counts[2]))));
}

bool wafercLayoutRead(MlirAttribute attribute, RawLayout *raw) {
  auto layout = dyn_cast<dist::LayoutAttr>(unwrap(attribute));
  if (!layout)
    return false;
  auto x = layout.getX(), y = layout.getY();
  *raw = {{x.data(), y.data()}, layout.getOrder().data(), {x.size(), y.size(), layout.getOrder().size()}};
  return true;
}

/// The bytes of dense elements: one element's for a splat, and a bit for each `i1`. Null for other attributes.
MlirStringRef wafercDenseBytes(MlirAttribute attribute) {
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(unwrap(attribute));
  return dense ? MlirStringRef{dense.getRawData().data(), dense.getRawData().size()} : MlirStringRef{nullptr, 0};
}
}
