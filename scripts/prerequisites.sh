# shellcheck shell=bash
# Sourced by the other scripts: moves to the repository's root, and installs what a Debian 12 machine lacks.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    local package missing=()
    for package in "$@"; do
        [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    echo "Installing ${missing[*]}" >&2
    # Another source's failure need not stop us: the install says if something is really out of reach.
    as_root apt-get update >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}" >&2 || {
        echo "error: cannot install ${missing[*]}" >&2
        echo "  help: on Debian 12, LLVM 22 is in the bookworm-security suite: check that apt's sources list it" >&2
        exit 1
    }
}

# rustup then fetches the version that rust-toolchain.toml pins; Debian's own Rust is too old.
install_rust() {
    export PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
    command -v rustup >/dev/null && return
    install_packages ca-certificates curl
    echo "Installing Rust" >&2
    curl --proto =https --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --default-toolchain none >&2
}

if ! command -v apt-get >/dev/null; then
    echo "error: this script installs with apt, for Debian 12" >&2
    echo "  help: elsewhere, install LLVM and MLIR 22 and use cargo, as docs/usage.md says under Building" >&2
    exit 1
fi
install_packages g++ make libmlir-22-dev llvm-22-dev mlir-22-tools libclang1-22 libclang-common-22-dev libpolly-22-dev \
    libzstd-dev zlib1g-dev libxml2-dev
install_rust
