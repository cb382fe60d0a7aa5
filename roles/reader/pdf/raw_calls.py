"""Calls pdfium's per-character functions without ctypes' argument conversion, and without releasing the GIL.

Those are most of the cost of a call. So the caller passes only handles, small ints, buffers, None and
`ctypes.byref(...)`: a bare structure would go by value.
"""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium


def _direct(function: Any) -> Any:
    copy: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype))
    copy.argtypes = None
    return copy


char_code = _direct(pdfium.FPDFText_GetUnicode)
char_box = _direct(pdfium.FPDFText_GetLooseCharBox)
char_matrix = _direct(pdfium.FPDFText_GetMatrix)
char_origin = _direct(pdfium.FPDFText_GetCharOrigin)
char_is_generated = _direct(pdfium.FPDFText_IsGenerated)
font_size = _direct(pdfium.FPDFText_GetFontSize)
font_name = _direct(pdfium.FPDFText_GetFontInfo)
page_object = _direct(pdfium.FPDFPage_GetObject)
object_kind = _direct(pdfium.FPDFPageObj_GetType)
path_segment = _direct(pdfium.FPDFPath_GetPathSegment)
segment_kind = _direct(pdfium.FPDFPathSegment_GetType)
segment_point = _direct(pdfium.FPDFPathSegment_GetPoint)
char_is_unmapped = _direct(pdfium.FPDFText_HasUnicodeMapError)
char_object = _direct(pdfium.FPDFText_GetTextObject)
object_bounds = _direct(pdfium.FPDFPageObj_GetBounds)
object_clip = _direct(pdfium.FPDFPageObj_GetClipPath)
object_fill = _direct(pdfium.FPDFPageObj_GetFillColor)
object_mark = _direct(pdfium.FPDFPageObj_GetMark)
mark_count = _direct(pdfium.FPDFPageObj_CountMarks)
mark_name = _direct(pdfium.FPDFPageObjMark_GetName)
text_mode = _direct(pdfium.FPDFTextObj_GetTextRenderMode)
path_mode = _direct(pdfium.FPDFPath_GetDrawMode)
clip_count = _direct(pdfium.FPDFClipPath_CountPaths)
clip_segment = _direct(pdfium.FPDFClipPath_GetPathSegment)
segment_count = _direct(pdfium.FPDFPath_CountSegments)
