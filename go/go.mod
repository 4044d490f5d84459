// The module is not published, and the reserved domain says so. Point a `replace` at this folder.
module pyrite.invalid/pyritetest

go 1.24
