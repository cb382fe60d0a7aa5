"""In place of drawing, what pdfium may do on a bad file."""

import ctypes


def draw(*_):
    ctypes.string_at(0)
