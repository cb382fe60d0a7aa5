"""Whether the optional OCR engine is installed. Asking does not import it."""

from importlib.util import find_spec

HOW_TO_ENABLE = "to read scanned pages with OCR, install the extra factswarm[ocr]"


def is_available() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))
