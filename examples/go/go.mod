module example

go 1.24

require pyrite.invalid/pyritetest v0.0.0

replace pyrite.invalid/pyritetest => ../../go
