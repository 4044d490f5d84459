# What the simulator starts with: see docs/labs.md. It needs no nodes, which the operator enrols.
timing: fast
