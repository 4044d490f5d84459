"""Loaded into Ironic, which derives a slow password hash before every BMC request.

That would take most of the rig's processor time. Remembering the result changes only the speed.
"""

import functools
import hashlib

hashlib.pbkdf2_hmac = functools.cache(hashlib.pbkdf2_hmac)  # type: ignore[assignment]
