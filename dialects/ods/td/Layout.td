// The `dist` dialect's attribute, which `fabric` uses too.

include "mlir/IR/AttrTypeBase.td"

def Dist_Dialect : Dialect {
  let name = "dist";
  let summary = "Layouts of tensors on a region, and the steps between them";
  let cppNamespace = "::waferc::dist";
  let useDefaultAttributePrinterParser = 1;
}

def Layout : AttrDef<Dist_Dialect, "Layout"> {
  let mnemonic = "layout";
  let summary = "the digits of x and of y, the highest first, and the order of a tile's dimensions";
  let parameters = (ins ArrayRefParameter<"Spread">:$x, ArrayRefParameter<"Spread">:$y,
                        OptionalArrayRefParameter<"uint64_t">:$order);
  let assemblyFormat = "`<` `x` `=` custom<Digits>($x) `,` `y` `=` custom<Digits>($y) (`,` `order` `=` `[` $order^ `]`)? `>`";
  let genVerifyDecl = 1;
}
