// The syntax of `fabric` that ODS cannot state.

#include "Layout.h"
#include "mlir/CAPI/Registration.h"

#include "FabricDialect.h.inc"
#define GET_OP_CLASSES
#include "FabricOps.h.inc"

namespace waferc::fabric {
namespace {
/// `0 to 16`, or `0 to 16 take 1 of 2`.
ParseResult parseSpan(OpAsmParser &parser, DenseI64ArrayAttr &span) {
  int64_t start = 0, end = 0, run = 1, period = 1;
  if (parser.parseInteger(start) || parser.parseKeyword("to") || parser.parseInteger(end))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("take")) &&
      (parser.parseInteger(run) || parser.parseKeyword("of") || parser.parseInteger(period)))
    return failure();
  span = parser.getBuilder().getDenseI64ArrayAttr({start, end, run, period});
  return success();
}

void printSpan(OpAsmPrinter &printer, Operation *, DenseI64ArrayAttr span) {
  printer << span[0] << " to " << span[1];
  if (span[2] != 1 || span[3] != 1)
    printer << " take " << span[2] << " of " << span[3];
}

/// `west -> [east, ramp]`, and more after commas for a route that switches.
ParseResult parsePositions(OpAsmParser &parser, ArrayAttr &positions) {
  SmallVector<Attribute> all;
  auto position = [&]() -> ParseResult {
    SmallVector<StringRef> ports;
    auto port = [&] { return parser.parseKeyword(&ports.emplace_back()); };
    if (port() || parser.parseArrow() || parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, port))
      return failure();
    all.push_back(parser.getBuilder().getStrArrayAttr(ports));
    return success();
  };
  if (parser.parseCommaSeparatedList(position))
    return failure();
  positions = parser.getBuilder().getArrayAttr(all);
  return success();
}

void printPositions(OpAsmPrinter &printer, Operation *, ArrayAttr positions) {
  llvm::interleaveComma(positions.getAsRange<ArrayAttr>(), printer, [&](ArrayAttr position) {
    auto ports = llvm::to_vector(position.getAsValueRange<StringAttr>());
    if (ports.empty())
      return;
    printer << ports.front() << " -> [";
    llvm::interleaveComma(llvm::drop_begin(ports), printer);
    printer << ']';
  });
}
} // namespace

void FabricDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "FabricOps.cpp.inc"
      >();
}
} // namespace waferc::fabric

#include "FabricDialect.cpp.inc"
#define GET_OP_CLASSES
#include "FabricOps.cpp.inc"

extern "C" {
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Fabric, fabric, waferc::fabric::FabricDialect)
}
