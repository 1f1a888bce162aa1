"""MLIR's text."""


def quoted(text: str) -> str:
    """A string, with each byte that is not plain as an escape."""
    data = text.encode(errors="replace")
    return (
        '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in data) + '"'
    )
