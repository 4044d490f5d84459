# What the simulator starts with: see docs/reference/labs.md. The operator enrols the nodes.
timing: fast
