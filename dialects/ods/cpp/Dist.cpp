// The syntax and verifiers of `dist` that ODS cannot state.

#include "Layout.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#define GET_OP_CLASSES
#include "DistOps.h.inc"

namespace waferc::dist {
namespace {
/// By `Spread::Kind`.
constexpr StringLiteral kinds[] = {"replicated", "owner", "split", "partial", "window"};

StringRef countWord(const Spread &spread) { return spread.kind == Spread::Window ? "of" : "on"; }

/// `replicated`, `owner 0`, `split 1 by 8`, `partial 2 by 8 on 16` or `window 1 by 8 of 10`.
ParseResult parseSpread(AsmParser &parser, Spread &spread) {
  StringRef word;
  if (failed(parser.parseOptionalKeyword(&word, {kinds[0], kinds[1], kinds[2], kinds[3], kinds[4]})))
    return parser.emitError(parser.getCurrentLocation(), "expected `replicated`, `owner`, `split`, `partial` or `window`");
  spread = {Spread::Kind(llvm::find(kinds, word) - kinds)};
  return failure((spread.kind >= Spread::Owner && parser.parseInteger(spread.index)) ||
                 (spread.kind >= Spread::Split && (parser.parseKeyword("by") || parser.parseInteger(spread.block))) ||
                 (spread.kind >= Spread::Partial &&
                  (parser.parseKeyword(countWord(spread)) || parser.parseInteger(spread.count))));
}

void printSpread(AsmPrinter &printer, const Spread &spread) {
  printer << kinds[spread.kind];
  if (spread.kind >= Spread::Owner)
    printer << ' ' << spread.index;
  if (spread.kind >= Spread::Split)
    printer << " by " << spread.block;
  if (spread.kind >= Spread::Partial)
    printer << ' ' << countWord(spread) << ' ' << spread.count;
}

/// The highest digit, and each lower one after `then` and its radix: `split 0 by 1 then 8 replicated`.
ParseResult parseDigits(AsmParser &parser, SmallVector<Spread> &digits) {
  if (parseSpread(parser, digits.emplace_back()))
    return failure();
  for (uint64_t radix; succeeded(parser.parseOptionalKeyword("then")); digits.back().radix = radix)
    if (parser.parseInteger(radix) || parseSpread(parser, digits.emplace_back()))
      return failure();
  return success();
}

void printDigits(AsmPrinter &printer, ArrayRef<Spread> digits) {
  for (const Spread &digit : digits) {
    if (digit.radix)
      printer << " then " << digit.radix << ' ';
    printSpread(printer, digit);
  }
}

/// Names each layout after its kinds, such as `#split_owner`, to keep types short.
struct LayoutAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &name) const override {
    auto layout = dyn_cast<LayoutAttr>(attribute);
    if (!layout)
      return AliasResult::NoAlias;
    name << kinds[layout.getX().back().kind] << '_' << kinds[layout.getY().back().kind];
    return AliasResult::FinalAlias;
  }
};
} // namespace

LogicalResult LayoutAttr::verify(function_ref<InFlightDiagnostic()> error, ArrayRef<Spread> x, ArrayRef<Spread> y,
                                 ArrayRef<uint64_t> order) {
  auto isSound = [](const Spread &digit) { return digit.radix > 1 && digit.radix < 65536; };
  for (ArrayRef<Spread> digits : {x, y})
    if (digits.size() > 4 || !llvm::all_of(digits.drop_front(), isSound))
      return error() << "an axis has up to 4 digits, and a radix is from 2 to 65535";
  if (order.size() > 8 || !llvm::all_of(llvm::seq(order.size()), [&](uint64_t dim) { return llvm::is_contained(order, dim); }))
    return error() << "an order lists each dimension once, and 8 at most";
  return success();
}

LogicalResult ExchangeOp::verify() { return verifyPieces(*this, getPieces()); }

LogicalResult ShiftOp::verify() { return verifyPieces(*this, getPieces()); }

LogicalResult ReduceOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCombiner(*this, symbols, getCombineAttr());
}
} // namespace waferc::dist

#define GET_ATTRDEF_CLASSES
#include "DistAttrs.cpp.inc"
#include "DistDialect.cpp.inc"
#define GET_OP_CLASSES
#include "DistOps.cpp.inc"

void waferc::dist::DistDialect::initialize() {
  addAttributes<LayoutAttr>();
  addInterfaces<LayoutAliases>();
  addOperations<
#define GET_OP_LIST
#include "DistOps.cpp.inc"
      >();
}

extern "C" {
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Dist, dist, waferc::dist::DistDialect)
}
