"""pyrite beside its peers. Each section yields rows of the tables in docs/performance.md."""
