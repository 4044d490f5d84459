"""pyrite beside its peers. Each section yields rows of docs/reference/performance.md."""
