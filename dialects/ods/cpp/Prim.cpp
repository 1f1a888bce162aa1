// The syntax, verifiers and folders of `prim` that ODS cannot state.

#include "Common.h"
#include "mlir/CAPI/Registration.h"

#include "PrimDialect.h.inc"
#define GET_OP_CLASSES
#include "PrimOps.h.inc"

namespace waferc::prim {
namespace {
using Delimiter = AsmParser::Delimiter;

/// The result's type, where it is not the value's own.
ParseResult parseSpreadType(OpAsmParser &parser, DenseElementsAttr value, Type &type) {
  type = value.getType();
  return succeeded(parser.parseOptionalArrow()) ? parser.parseType(type) : ParseResult(success());
}

void printSpreadType(OpAsmPrinter &printer, Operation *, DenseElementsAttr value, Type type) {
  if (type != value.getType())
    printer << " -> " << type;
}

ParseResult parseLiteral(OpAsmParser &parser, Attribute &value, Type &type) {
  SMLoc place = parser.getCurrentLocation();
  if (parser.parseAttribute(value))
    return failure();
  type = literalType(value);
  return type ? ParseResult(success()) : parser.emitError(place, "expected a number, such as `1.0 : f32`");
}

void printLiteral(OpAsmPrinter &printer, Operation *, Attribute value, Type) { printer << value; }

/// `(%a[d0, d2], %b[d2 * 2 + 1, 0])`
ParseResult parseReads(OpAsmParser &parser, DenseI64ArrayAttr factors, Operands &inputs, ArrayAttr &reads) {
  Builder &builder = parser.getBuilder();
  SmallVector<std::pair<StringRef, AffineExpr>> names;
  for (int64_t factor : llvm::seq(factors.size()))
    names.emplace_back(builder.getStringAttr("d" + Twine(factor)).getValue(), builder.getAffineDimExpr(factor));
  SmallVector<AffineMap> maps;
  auto read = [&]() -> ParseResult {
    SmallVector<AffineExpr> indices;
    auto index = [&] { return parser.parseAffineExpr(names, indices.emplace_back()); };
    if (parser.parseOperand(inputs.emplace_back()) || parser.parseCommaSeparatedList(Delimiter::Square, index))
      return failure();
    maps.push_back(AffineMap::get(names.size(), 0, indices, builder.getContext()));
    return success();
  };
  if (parser.parseCommaSeparatedList(Delimiter::Paren, read))
    return failure();
  reads = builder.getAffineMapArrayAttr(maps);
  return success();
}

void printReads(OpAsmPrinter &printer, Operation *, DenseI64ArrayAttr, OperandRange inputs, ArrayAttr reads) {
  printer << '(';
  llvm::interleaveComma(llvm::seq(inputs.size()), printer, [&](size_t at) {
    printer << inputs[at] << '[';
    llvm::interleaveComma(cast<AffineMapAttr>(reads[at]).getValue().getResults(), printer);
    printer << ']';
  });
  printer << ')';
}

ParseResult parseFactor(OpAsmParser &parser, int64_t &factor) {
  SMLoc place = parser.getCurrentLocation();
  StringRef word;
  if (failed(parser.parseOptionalKeyword(&word)) || !word.consume_front("d") || word.getAsInteger(10, factor))
    return parser.emitError(place, "expected a factor, such as `d0`");
  return success();
}

/// One of `%start[d0, d1] + d2`, `%start[d0]`, `d2` and `0`.
ParseResult parseAddress(OpAsmParser &parser, Operands &starts, int64_t &walk, Attribute &lookup) {
  walk = -1;
  lookup = parser.getBuilder().getUnitAttr();
  SMLoc place = parser.getCurrentLocation();
  int64_t number = 0;
  if (OptionalParseResult parsed = parser.parseOptionalInteger(number); parsed.has_value())
    return failed(*parsed) || number == 0 ? *parsed : parser.emitError(place, "the only constant address is 0");
  OpAsmParser::UnresolvedOperand start;
  OptionalParseResult started = parser.parseOptionalOperand(start);
  if (!started.has_value())
    return parseFactor(parser, walk);
  SmallVector<int64_t> factors;
  auto factor = [&] { return parseFactor(parser, factors.emplace_back()); };
  if (*started || parser.parseCommaSeparatedList(Delimiter::Square, factor))
    return failure();
  starts.push_back(start);
  lookup = parser.getBuilder().getDenseI64ArrayAttr(factors);
  return succeeded(parser.parseOptionalPlus()) ? parseFactor(parser, walk) : ParseResult(success());
}

ParseResult parseAddresses(OpAsmParser &parser, Operands &starts, DenseI64ArrayAttr &walks, ArrayAttr &lookups) {
  SmallVector<int64_t> factors;
  SmallVector<Attribute> reads;
  auto address = [&] { return parseAddress(parser, starts, factors.emplace_back(), reads.emplace_back()); };
  if (parser.parseCommaSeparatedList(Delimiter::Square, address))
    return failure();
  walks = parser.getBuilder().getDenseI64ArrayAttr(factors);
  lookups = parser.getBuilder().getArrayAttr(reads);
  return success();
}

void printAddresses(OpAsmPrinter &printer, Operation *, OperandRange starts, DenseI64ArrayAttr walks,
                    ArrayAttr lookups) {
  auto printFactor = [&](int64_t factor) { printer << 'd' << factor; };
  auto start = starts.begin();
  printer << '[';
  llvm::interleaveComma(llvm::seq(lookups.size()), printer, [&](size_t dim) {
    auto read = dyn_cast<DenseI64ArrayAttr>(lookups[dim]);
    if (read) {
      printer << *start++ << '[';
      llvm::interleaveComma(read.asArrayRef(), printer, printFactor);
      printer << (walks[dim] < 0 ? "]" : "] + ");
    }
    if (walks[dim] >= 0)
      printFactor(walks[dim]);
    else if (!read)
      printer << '0';
  });
  printer << ']';
}

template <typename Lookup> LogicalResult verifyAddresses(Lookup op) {
  if (op.getWalks().size() != op.getLookups().size())
    return op.emitOpError("needs as many walks as lookups");
  size_t starts = llvm::count_if(op.getLookups(), llvm::IsaPred<DenseI64ArrayAttr>);
  if (starts != op.getStarts().size())
    return op.emitOpError("needs ") << starts << " starts";
  return success();
}
} // namespace

void PrimDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "PrimOps.cpp.inc"
      >();
}

LogicalResult KernelOp::verify() {
  if (getReads().size() != getInputs().size())
    return emitOpError("needs a read for each operand");
  for (auto [input, read] : llvm::zip(getInputs(), getReads().getAsValueRange<AffineMapAttr>())) {
    if (read.getNumDims() != getFactors().size() || read.getNumSymbols() != 0)
      return emitOpError("needs reads that depend on its factors alone");
    if (read.getNumResults() != cast<ShapedType>(input.getType()).getRank())
      return emitOpError("reads ") << input.getType() << " with " << read.getNumResults() << " indices";
  }
  if (getCombine().has_value() != getIdentities().has_value())
    return emitOpError("needs both a combiner and identities, or neither");
  return success();
}

LogicalResult MoveOp::verify() { return verifyPieces(*this, getPieces()); }
LogicalResult GatherOp::verify() { return verifyAddresses(*this); }
LogicalResult ScatterOp::verify() { return verifyAddresses(*this); }

LogicalResult KernelOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (getCombineAttr() && failed(verifyCombiner(*this, symbols, getCombineAttr())))
    return failure();
  return verifyBody(*this, symbols, getBodyAttr(), getInputs().getTypes());
}

LogicalResult ScatterOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCombiner(*this, symbols, getCombineAttr());
}

LogicalResult AllReduceOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCombiner(*this, symbols, getCombineAttr());
}

LogicalResult ReduceScatterOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCombiner(*this, symbols, getCombineAttr());
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  if (getInput().getType() == getType())
    return getInput();
  auto earlier = getInput().getDefiningOp<ReshapeOp>();
  if (!earlier)
    return {};
  getInputMutable().assign(earlier.getInput());
  return getResult();
}

/// A last piece that copies the whole of its operand in place hides all the others.
OpFoldResult MoveOp::fold(FoldAdaptor) {
  if (getInputs().empty() || getInputs().back().getType() != getType())
    return {};
  SmallVector<int64_t> whole;
  for (int64_t size : getType().getShape())
    whole.append({size, 0, 1, 0, 1});
  bool hides = cast<DenseI64ArrayAttr>(getPieces().getValue().back()).asArrayRef() == ArrayRef(whole);
  return hides ? OpFoldResult(getInputs().back()) : OpFoldResult();
}
} // namespace waferc::prim

#include "PrimDialect.cpp.inc"
#define GET_OP_CLASSES
#include "PrimOps.cpp.inc"

extern "C" {
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Prim, prim, waferc::prim::PrimDialect)
}
