#include "Common.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace waferc {
namespace {
/// Count, from, its step, to, its step.
constexpr size_t rangeSize = 5;

ParseResult parseRange(OpAsmParser &parser, SmallVectorImpl<int64_t> &numbers) {
  if (parser.parseInteger(numbers.emplace_back()))
    return failure();
  for (StringRef end : {"from", "to"}) {
    if (parser.parseKeyword(end) || parser.parseInteger(numbers.emplace_back()))
      return failure();
    numbers.push_back(1);
    if (succeeded(parser.parseOptionalKeyword("by")) && parser.parseInteger(numbers.back()))
      return failure();
  }
  return success();
}

void printRange(OpAsmPrinter &printer, ArrayRef<int64_t> range) {
  printer << range[0];
  for (auto [end, at] : {std::pair{" from ", 1}, {" to ", 3}}) {
    printer << end << range[at];
    if (range[at + 1] != 1)
      printer << " by " << range[at + 1];
  }
}

SmallVector<Type> elementsOf(TypeRange tensors) {
  return llvm::map_to_vector(tensors, [](Type tensor) { return getElementTypeOrSelf(tensor); });
}
} // namespace

Type literalType(Attribute literal) {
  if (isa<IntegerAttr, FloatAttr>(literal))
    return cast<TypedAttr>(literal).getType();
  auto parts = dyn_cast<ArrayAttr>(literal);
  auto isPart = [](Attribute part) { return isa<FloatAttr>(part) && cast<FloatAttr>(part).getType().isF32(); };
  if (parts && parts.size() == 2 && llvm::all_of(parts, isPart))
    return ComplexType::get(cast<FloatAttr>(parts[0]).getType());
  return {};
}

ParseResult parseWord(OpAsmParser &parser, StringAttr &word) {
  StringRef text;
  if (parser.parseKeyword(&text))
    return failure();
  word = parser.getBuilder().getStringAttr(text);
  return success();
}

void printWord(OpAsmPrinter &printer, Operation *, StringAttr word) { printer.printKeywordOrString(word.getValue()); }

ParseResult parsePieces(OpAsmParser &parser, Operands &inputs, ArrayAttr &pieces) {
  SmallVector<Attribute> all;
  auto piece = [&]() -> ParseResult {
    SmallVector<int64_t> numbers;
    if (parser.parseOperand(inputs.emplace_back()) ||
        parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] { return parseRange(parser, numbers); }))
      return failure();
    all.push_back(parser.getBuilder().getDenseI64ArrayAttr(numbers));
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, piece))
    return failure();
  pieces = parser.getBuilder().getArrayAttr(all);
  return success();
}

void printPieces(OpAsmPrinter &printer, Operation *, OperandRange inputs, ArrayAttr pieces) {
  printer << '(';
  llvm::interleaveComma(llvm::seq(inputs.size()), printer, [&](size_t at) {
    ArrayRef<int64_t> numbers = cast<DenseI64ArrayAttr>(pieces[at]);
    printer << inputs[at] << '[';
    llvm::interleaveComma(llvm::seq(numbers.size() / rangeSize), printer,
                          [&](size_t dim) { printRange(printer, numbers.slice(dim * rangeSize, rangeSize)); });
    printer << ']';
  });
  printer << ')';
}

LogicalResult verifyPieces(Operation *op, ArrayAttr pieces) {
  if (pieces.size() != op->getNumOperands())
    return op->emitOpError("needs a piece for each operand");
  int64_t rank = cast<ShapedType>(op->getResult(0).getType()).getRank();
  for (auto piece : pieces.getAsRange<DenseI64ArrayAttr>())
    if (piece.size() != rank * int64_t{rangeSize})
      return op->emitOpError("needs ") << rank << " ranges in each piece";
  return success();
}

LogicalResult verifyBody(Operation *op, SymbolTableCollection &symbols, FlatSymbolRefAttr name, TypeRange inputs) {
  auto body = dyn_cast_or_null<FunctionOpInterface>(symbols.lookupNearestSymbolFrom(op, name));
  if (!body)
    return op->emitOpError("uses ") << name << ", which is no function";
  auto needed = FunctionType::get(op->getContext(), elementsOf(inputs), elementsOf(op->getResultTypes()));
  if (body.getFunctionType() != needed)
    return op->emitOpError("needs a body of type ") << needed << ", but " << name << " is " << body.getFunctionType();
  return success();
}

LogicalResult verifyCombiner(Operation *op, SymbolTableCollection &symbols, FlatSymbolRefAttr name) {
  SmallVector<Type> twice(op->getResultTypes());
  llvm::append_range(twice, op->getResultTypes());
  return verifyBody(op, symbols, name, twice);
}
} // namespace waferc
