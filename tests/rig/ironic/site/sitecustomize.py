"""Loaded into Ironic, which repeats three slow computations for every request.

They would take most of the rig's processor time. Remembering their results changes only the speed.
"""

import functools
import hashlib
from collections.abc import Callable

import jsonschema
import pecan.util


def once_for_each_schema(check: Callable[[object], None]) -> Callable[[object], None]:
    valid: set[str] = set()

    def check_new(schema: object) -> None:
        if (text := repr(schema)) not in valid:
            check(schema)
            valid.add(text)

    return check_new


# A password hash, before every request to a BMC.
hashlib.pbkdf2_hmac = functools.cache(hashlib.pbkdf2_hmac)  # type: ignore[assignment]
# The signature of a controller's method.
pecan.util._getargspec = functools.lru_cache(1024)(pecan.util._getargspec)
# Whether one of Ironic's own schemas is a schema, before a body is checked against it.
for validator in (jsonschema.Draft7Validator, jsonschema.Draft202012Validator):
    validator.check_schema = staticmethod(once_for_each_schema(validator.check_schema))
