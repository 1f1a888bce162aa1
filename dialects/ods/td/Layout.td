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
  let summary = "what a tensor does along x and along y";
  let parameters = (ins "Spread":$x, "Spread":$y);
  let assemblyFormat = "`<` `x` `=` custom<Spread>($x) `,` `y` `=` custom<Spread>($y) `>`";
}
