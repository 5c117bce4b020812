"""macOS merges pen samples whenever the app is busy, unless told not to."""

from ctypes import c_bool, c_char_p, c_void_p
from typing import Any

OBJC_RUNTIME = "/usr/lib/libobjc.A.dylib"


def stop_coalescing(objc: Any) -> None:
    """[NSEvent setMouseCoalescingEnabled:NO], through the Objective-C runtime."""
    for lookup in (objc.objc_getClass, objc.sel_registerName):
        lookup.argtypes, lookup.restype = [c_char_p], c_void_p
    # On Apple silicon objc_msgSend must be called with the method's exact prototype.
    objc.objc_msgSend.argtypes, objc.objc_msgSend.restype = [c_void_p, c_void_p, c_bool], None
    event_class = objc.objc_getClass(b"NSEvent")
    objc.objc_msgSend(event_class, objc.sel_registerName(b"setMouseCoalescingEnabled:"), False)
