//! Turns the dialects' definitions in `td/` into C++, and compiles that with the hand-written part in `cpp/`.

use std::path::{Path, PathBuf};
use std::process::Command;

const DIALECTS: [&str; 3] = ["Prim", "Dist", "Fabric"];
const LIBRARIES: [&str; 7] = [
    "MLIRFunctionInterfaces",
    "MLIRInferTypeOpInterface",
    "MLIRSideEffectInterfaces",
    "MLIRBytecodeOpInterface",
    "MLIRIR",
    "MLIRSupport",
    "LLVMSupport",
];

fn main() {
    let llvm = llvm_prefix().unwrap_or_else(|cause| fail(&cause));
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    for dialect in DIALECTS {
        generate(&llvm, &out, dialect, "dialect", "Dialect");
        generate(&llvm, &out, dialect, "op", "Ops");
    }
    generate(&llvm, &out, "Dist", "attrdef", "Attrs");
    generate(&llvm, &out, "Fabric", "typedef", "Types");

    let sources = DIALECTS.into_iter().chain(["Common", "Api"]).map(|name| format!("cpp/{name}.cpp"));
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        // The generated code is thin glue: more optimisation, or debug information, would only slow the build.
        .opt_level(1)
        .debug(false)
        .define("NDEBUG", None)
        .flag("-fno-exceptions")
        .flags([Path::new("-isystem"), &llvm.join("include"), Path::new("-isystem"), &out])
        .files(sources)
        .compile("dialects");
    // Named again here, so that a linker that reads archives in order finds them after the dialects.
    println!("cargo::rustc-link-search={}", llvm.join("lib").display());
    for library in LIBRARIES {
        println!("cargo::rustc-link-lib=static:-bundle={library}");
    }
    println!("cargo::rerun-if-changed=td");
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
}

/// The folder in which LLVM 22 is installed, found as `mlir-sys` finds it.
fn llvm_prefix() -> Result<PathBuf, String> {
    if let Some(prefix) = std::env::var_os("MLIR_SYS_220_PREFIX") {
        return Ok(prefix.into());
    }
    let output = Command::new("llvm-config").args(["--version", "--prefix"]).output();
    let answer = String::from_utf8_lossy(&output.map_err(|error| format!("cannot run llvm-config: {error}"))?.stdout)
        .into_owned();
    match answer.trim().split_once('\n') {
        Some((version, prefix)) if version.starts_with("22.") => Ok(prefix.into()),
        _ => Err(format!(
            "the llvm-config on PATH is not that of LLVM 22: it says `{}`",
            answer.lines().next().unwrap_or("")
        )),
    }
}

fn fail(cause: &str) -> ! {
    eprintln!("error: {cause}");
    eprintln!(
        "  help: install LLVM 22, MLIR and mlir-tblgen, and put their `bin` folder first on PATH; see docs/usage.md"
    );
    std::process::exit(1)
}

fn generate(llvm: &Path, out: &Path, dialect: &str, what: &str, suffix: &str) {
    for (part, extension) in [("decls", "h"), ("defs", "cpp")] {
        let tool = llvm.join("bin/mlir-tblgen");
        let status = Command::new(&tool)
            .args([format!("td/{dialect}.td"), format!("--gen-{what}-{part}")])
            .args([format!("--dialect={}", dialect.to_lowercase()), "-Itd".to_owned()])
            .args([Path::new("-I"), &llvm.join("include")])
            .args([Path::new("-o"), &out.join(format!("{dialect}{suffix}.{extension}.inc"))])
            .status()
            .unwrap_or_else(|error| fail(&format!("cannot run {}: {error}", tool.display())));
        assert!(status.success(), "mlir-tblgen refused td/{dialect}.td");
    }
}
