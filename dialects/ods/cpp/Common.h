// Syntax and checks that the dialects share. A printer may rely on whatever its op's verifier accepts.

#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace waferc {
using namespace mlir;
using Operands = SmallVectorImpl<OpAsmParser::UnresolvedOperand>;

/// The type of a number or of the two parts of a complex one; null for any other attribute.
Type literalType(Attribute literal);

ParseResult parseWord(OpAsmParser &parser, StringAttr &word);
void printWord(OpAsmPrinter &printer, Operation *, StringAttr word);

/// `(%a[4 from 0 to 2, 8 from 7 by -1 to 0 by 2], ...)`
ParseResult parsePieces(OpAsmParser &parser, Operands &inputs, ArrayAttr &pieces);
void printPieces(OpAsmPrinter &printer, Operation *, OperandRange inputs, ArrayAttr pieces);
LogicalResult verifyPieces(Operation *op, ArrayAttr pieces);

/// Checks that `name` is a function from an element of each of `inputs` to one of each of the op's results.
LogicalResult verifyBody(Operation *op, SymbolTableCollection &symbols, FlatSymbolRefAttr name, TypeRange inputs);

/// Checks that `name` is a function from two elements of each of the op's results to one.
LogicalResult verifyCombiner(Operation *op, SymbolTableCollection &symbols, FlatSymbolRefAttr name);
} // namespace waferc
